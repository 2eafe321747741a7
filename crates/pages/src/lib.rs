//! Turns a book of lessons into a site whose every figure is measured.
//!
//! A [`Manuscript`] is the book as written. Measuring it gives a [`Workbook`], once for all languages.

mod block;
mod claim;
mod errors;
mod exercises;
mod highlight;
mod init;
mod lesson;
mod manuscript;
mod markdown;
mod measure;
mod peers;
mod settings;
mod show;
mod snippet;
pub mod traces;
pub mod translations;
mod workbook;

pub use errors::Errors;
pub use init::init;
pub use manuscript::Manuscript;
pub use measure::Cache;
pub use show::show;
pub use workbook::Workbook;

/// A progress bar on standard error, which is drawn only on a terminal.
pub fn progress_bar(doing: &'static str) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}").expect("a valid template");
    indicatif::ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_message(doing)
}
