//! Draws a measured block. Each module shapes part of a report for the template of the same name.

mod chart;
mod graph;
mod listing;
mod map;
mod passes;
mod player;
mod speech;

pub use speech::Speech;

use crate::block::{Answer, View};
use crate::claim::version;
use crate::measure::{Measured, Run};
use crate::templates::html;
use listing::Helps;
use minijinja::value::Serde;
use minijinja::{Value, context};
use optbook_base::OrderedSet;
use optbook_lab::report::Counts;

/// `answer` is the prediction's. `editor` names the lesson, if the figure is to have an editor.
pub fn figure(
    measured: &Measured,
    speech: &Speech,
    answer: Option<f64>,
    editor: Option<&str>,
) -> anyhow::Result<String> {
    let block = &measured.block;
    let mut helps = Helps::new(speech);
    let runs: Vec<Value> = (0..measured.runs.len()).map(|index| run(measured, index, speech, &mut helps)).collect();
    let calls: OrderedSet<&str> = measured.runs.iter().filter_map(|run| run.call.as_deref()).collect();
    let whole_files = block.snippet.files.iter().map(|file| {
        context! { name => &file.name, text => file.text(), language => file.extension() }
    });
    let prediction = block.prediction.as_ref().map(|prediction| {
        let choices = match &prediction.answer {
            Answer::Choice(choices) => choices.iter().map(|(text, _)| Value::from(speech.lesson.text(text))).collect(),
            Answer::Number(_) => Vec::new(),
        };
        let answer = answer.map(|answer| ((answer * 10.0).round() / 10.0).to_string());
        context! { question => speech.lesson.text(&prediction.question), choices, answer }
    });
    let data = context! {
        id => format!("trace-{}", block.id),
        files => files(measured, speech),
        whole_files => whole_files.collect::<Vec<_>>(),
        declarations => block.declarations.as_deref(),
        call => calls.first().copied().filter(|_| calls.len() == 1),
        measure => block.variants.first().filter(|variant| !variant.has_own_entry).and_then(|variant| variant.measure.as_deref()),
        has_counts => block.runs,
        longest => listing::longest_instruction(measured),
        views => Serde(&block.views),
        shows_bytes => block.bytes,
        shows_notes => block.notes,
        chart => block.has(View::Chart).then(|| chart::chart(measured, speech)),
        editor => editor.map(|lesson| editor_fields(measured, lesson)),
        helps => helps.finish(),
        prediction,
        runs,
    };
    speech.templates.render("figure.html", data)
}

/// Only the block's source, which is the part of it that a search looks through.
pub fn sources(measured: &Measured, speech: &Speech) -> anyhow::Result<String> {
    speech.templates.render("source.html", context! { files => files(measured, speech) })
}

fn files(measured: &Measured, speech: &Speech) -> Vec<Value> {
    let files = measured.block.snippet.files.iter().map(|file| {
        let text = file.shown_text();
        let lines = file.syntax().html_lines(&text, |comment| speech.lesson.text(comment));
        let lines: Vec<Value> = lines.into_iter().filter(|_| !text.is_empty()).map(html).collect();
        context! { name => &file.name, lines }
    });
    files.collect()
}

fn run(measured: &Measured, index: usize, speech: &Speech, helps: &mut Helps) -> Value {
    let (block, run) = (&measured.block, &measured.runs[index]);
    let Run { variant, report, .. } = run;
    let is_ours = variant.peer.is_none();
    let most =
        |figure: fn(&Counts) -> u64| measured.runs.iter().map(|run| figure(&run.report.counts)).max().unwrap_or(0);
    let has_listing = [View::Compare, View::Player, View::Models].into_iter().any(|view| block.has(view));
    context! {
        index,
        name => &variant.name,
        title => speech.title(variant),
        version => variant.peer.map(|peer| format!("{peer} {}", version(&report.compiler))),
        counts => Serde(&report.counts),
        most => context! {
            instructions => most(|counts| counts.instructions),
            accesses => most(|counts| counts.reads.max(counts.writes)),
        },
        bytes => measured.listed(variant, report).iter().map(|function| function.size).sum::<u64>(),
        call => run.call.as_deref(),
        result => report.result.as_deref(),
        stdout => &report.stdout,
        command => &run.command,
        functions => has_listing.then(|| listing::functions(measured, run, helps)),
        steps => report.steps.as_ref().map(|steps| player::steps(steps, report, speech)),
        passes => (is_ours && block.has(View::Passes)).then(|| passes::timeline(measured, run, speech)),
        ir => (is_ours && block.has(View::Ir)).then(|| passes::before_and_after(measured, run)),
        remarks => (is_ours && block.has(View::Remarks)).then(|| passes::chosen_remarks(measured, run, speech)),
        graphs => block.has(View::Cfg).then(|| measured.listed(variant, report).into_iter().map(graph::graph).collect::<Vec<_>>()),
        map => block.has(View::Map).then(|| map::map(report)),
    }
}

fn editor_fields(measured: &Measured, lesson: &str) -> Value {
    let variants = measured.block.variants.iter().filter(|variant| variant.peer.is_none()).map(|variant| {
        context! {
            name => &variant.name,
            flags => shlex::try_join(variant.flags.iter().map(String::as_str)).unwrap_or_default().replace('\'', "\""),
            passes => variant.passes.as_deref().unwrap_or_default().join(","),
            call => variant.call.as_deref().unwrap_or_default(),
        }
    });
    let source = measured.block.snippet.to_body();
    context! { lesson, block => &measured.block.id, source, variants => variants.collect::<Vec<_>>() }
}
