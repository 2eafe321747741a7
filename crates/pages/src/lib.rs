//! Turns a book of lessons into a site whose every figure is measured.
//!
//! A [`Manuscript`] is the book as written. Measuring it gives a [`Workbook`], once for all languages. A
//! [`Site`] adds each language's words, and renders files for [`publish`] to write or a [`Server`] to serve.

mod assets;
mod block;
mod chapter;
mod claim;
mod edition;
mod editor;
mod errors;
mod exercises;
mod highlight;
mod init;
mod lesson;
mod manuscript;
mod markdown;
mod measure;
mod peers;
mod preprocessor;
mod publish;
mod search;
mod serve;
mod settings;
mod show;
mod site;
mod snippet;
mod templates;
pub mod traces;
pub mod translations;
mod view;
mod words;
mod workbook;

pub use errors::Errors;
pub use init::init;
pub use manuscript::Manuscript;
pub use measure::Cache;
pub use preprocessor::preprocess;
pub use publish::publish;
pub use serve::Server;
pub use show::show;
pub use site::Site;
pub use workbook::Workbook;

/// A progress bar on standard error, which is drawn only on a terminal.
pub fn progress_bar(doing: &'static str) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}").expect("a valid template");
    indicatif::ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_message(doing)
}
