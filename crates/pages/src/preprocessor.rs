//! Works under the stock `mdbook` command, in a book's own theme. A page with a figure carries its style and script.

use crate::assets;
use crate::manuscript::Manuscript;
use crate::markdown::Piece;
use crate::measure::Cache;
use crate::settings::Settings;
use crate::site::Site;
use indicatif::ProgressBar;
use optbook_locale::ENGLISH;
use std::io::{Read, Write};

/// Reads a book from `input` and writes it with its figures to `output`, in mdBook's preprocessor protocol.
pub fn preprocess(input: impl Read, output: impl Write) -> anyhow::Result<()> {
    let (context, mut book) = mdbook_preprocessor::parse_input(input)?;
    let language = context.config.book.language.clone();
    let settings = Settings::new(&context.root, context.config)?;
    let code = language.filter(|code| settings.languages.iter().any(|language| language.code == *code));
    let codes = [code.unwrap_or_else(|| ENGLISH.into())];
    let site = Site::new(Manuscript::new(settings, book.clone())?, &codes, &Cache::default(), &ProgressBar::hidden())?;

    let mut contents = std::collections::HashMap::new();
    for chapter in site.chapters(0) {
        let mut drawn = Vec::new();
        let mut markdown = chapter.markdown(|index, piece| {
            if matches!(piece, Piece::Code(code) if !code.is_trace()) {
                return None;
            }
            let html = chapter.draw(index);
            // HTML that starts with a comment ends with its line, whatever follows and in any list or quote.
            let line = html
                .as_ref()
                .ok()
                .map(|html| format!("<!---->{}", html.replace('\n', "&#10;").replace("{{", "{&#123;")));
            drawn.push(html.map(drop));
            line
        });
        if !drawn.is_empty() {
            let (style, script) = (assets::figure_style(), assets::figure_script());
            markdown += &format!("\n\n<style>\n{style}</style>\n\n<script>\n{script}</script>\n");
        }
        drawn.into_iter().collect::<anyhow::Result<()>>()?;
        contents.insert(&chapter.lesson().path, (markdown, &chapter.words.summary));
    }
    book.for_each_chapter_mut(|page| {
        if let Some((markdown, summary)) = page.source_path.as_ref().and_then(|path| contents.remove(path)) {
            page.content = markdown;
            page.name = summary.text(&page.name).to_owned();
        }
    });
    Ok(serde_json::to_writer(output, &book)?)
}
