//! Runs a block as a reader has edited it under `optbook serve`. The lesson's file is never touched.
//!
//! An edit can name no command, since peers are left out, and no host file, since no block's recipe may read one.

use crate::block::{split_flags, split_list};
use crate::errors::Errors;
use crate::measure::{Cache, Needs, measure};
use crate::site::Site;
use crate::snippet::Snippet;
use crate::view;
use anyhow::Context;
use optbook_base::{Diagnostic, Place};
use serde::Deserialize;

/// The file name that errors in the edited text have.
const EDITED: &str = "editor";

#[derive(Deserialize)]
pub struct Edit {
    language: String,
    lesson: String,
    block: String,
    source: String,
    /// One for each variant that our compiler builds.
    variants: Vec<VariantEdit>,
}

#[derive(Deserialize)]
struct VariantEdit {
    flags: String,
    passes: String,
    call: String,
}

/// The HTML of the block's figure after the edit.
pub fn run(site: &Site, edit: &Edit) -> Result<String, Errors> {
    let chapters = site.chapters(site.language(&edit.language).context("there is no such language")?);
    let chapter =
        chapters.iter().find(|chapter| chapter.lesson().name == edit.lesson).context("there is no such lesson")?;
    let mut blocks = chapter.lesson().blocks.iter().map(|(_, block)| block);
    let mut block = blocks.find(|block| block.id == edit.block).context("there is no such block")?.clone();

    let line = |(number, text): (u32, &str)| (text.to_owned(), Place::new(EDITED.into(), number, 1, text.len()));
    let lines: Vec<_> = (1..).zip(edit.source.lines()).map(line).collect();
    block.snippet = Snippet::parse(&block.snippet.files[0].name, &lines)?;
    block.place = Place::default();
    block.prediction = None;
    block.ir_passes.clear();
    block.variants.retain(|variant| variant.peer.is_none());
    for (variant, edited) in block.variants.iter_mut().zip(&edit.variants) {
        let flags = split_flags(&edited.flags).map_err(Diagnostic::general)?;
        let passes = Some(split_list(&edited.passes)).filter(|passes| !passes.is_empty());
        if (&flags, &passes) != (&variant.flags, &variant.passes) {
            (variant.flags, variant.passes, variant.label) = (flags, passes, None);
        }
        variant.call = Some(edited.call.trim().to_owned()).filter(|call| !call.is_empty());
        variant.show.clear();
    }
    let traces = &site.workbook.manuscript.settings.traces;
    let measured = measure(&block, Needs::of_views(&block), traces, &edit.lesson, &Cache::default())?;
    Ok(view::figure(&measured, &chapter.speech(), None, Some(&edit.lesson))?)
}
