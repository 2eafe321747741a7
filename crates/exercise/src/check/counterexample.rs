//! Checks that an input tells `original.c` from `transformed.c`.

use super::{Checker, recipe, typed};
use crate::inputs::{self, Argument, Input};
use crate::manifest::Manifest;
use crate::subject::Subject;
use crate::words::{error, say};
use anyhow::{bail, ensure};
use optbook_base::message;
use optbook_lab::{File, Wanted};

const PATIENCE: u64 = 20_000_000;

pub fn check(checker: &Checker, answer: &File) -> anyhow::Result<String> {
    let manifest = &checker.exercise.manifest;
    let input = read(manifest, &typed(answer)?)?;
    let run = |left_out: &str| {
        let files: Vec<File> = checker.given.iter().filter(|file| !file.name.starts_with(left_out)).cloned().collect();
        let subject =
            Subject::build(manifest, &recipe::with(&files, None, recipe::flags(manifest)?), Wanted::default())?;
        let (behaviour, outcome) = subject.runner(None)?.call(&input, PATIENCE)?;
        anyhow::Ok(behaviour.ok_or_else(|| subject.trouble(&outcome)))
    };
    let (original, transformed) = match (run("transformed.")?, run("original.")?) {
        (Err(trouble), _) => {
            bail!("{}\n{trouble}", say(message!("The original itself fails on this input, so it proves nothing.")))
        }
        (Ok(original), Err(trouble)) => (original.result.unwrap_or_default(), trouble),
        (Ok(original), Ok(transformed)) => {
            ensure!(
                original != transformed,
                say(message!(
                    "Both versions do the same for {input}.",
                    input = inputs::show(&manifest.signature, &input)
                ))
            );
            let show = |one: &crate::subject::Behaviour, other| one.show_against(other, &manifest.signature, &input);
            (show(&original, &transformed), show(&transformed, &original))
        }
    };
    Ok(format!(
        "{}\n{}",
        say(message!("original: {value}", value = original)),
        say(message!("transformed: {value}", value = transformed))
    ))
}

/// Reads `name = value` for each parameter, on lines of their own or with commas between.
fn read(manifest: &Manifest, text: &str) -> anyhow::Result<Input> {
    let signature = &manifest.signature;
    let mut values: Vec<(&str, &str)> = Vec::new();
    let mut parts = text.split('=');
    let mut name = parts.next().unwrap_or_default();
    let mut parts = parts.peekable();
    while let Some(part) = parts.next() {
        let (value, next) =
            parts.peek().and_then(|_| part.trim_end().rsplit_once([' ', '\n', ',', ';'])).unwrap_or((part, ""));
        values.push((std::mem::replace(&mut name, next).trim(), value.trim().trim_end_matches([',', ';'])));
    }
    let mut input = Vec::new();
    for (index, (name, _)) in signature.parameters.iter().enumerate() {
        let alone = (values.is_empty() && signature.parameters.len() == 1).then_some(text);
        let written =
            values.iter().find(|(known, value)| known == name && !value.is_empty()).map(|&(_, value)| value).or(alone);
        let written = written.ok_or_else(|| {
            error(message!("Give a value for `{name}`, as in `{name} = 1`. Write an array as `{1, 2}`.", name = name))
        })?;
        let argument =
            inputs::parse(signature, index, written, &manifest.inputs.get(name).cloned().unwrap_or_default());
        input.push(argument.ok_or_else(|| {
            error(message!("`{text}` is not a value that `{name}` can have.", text = written, name = name))
        })?);
    }
    check_domains(manifest, &input).map(|()| input)
}

/// Outside its domain the original may have undefined behaviour, and then any transformation is right.
fn check_domains(manifest: &Manifest, input: &Input) -> anyhow::Result<()> {
    for (argument, (name, shape)) in input.iter().zip(&manifest.signature.parameters) {
        let domain = manifest.inputs.get(name).cloned().unwrap_or_default();
        let values = match *argument {
            Argument::Number(ref bits) => std::slice::from_ref(bits),
            Argument::Array(ref values) => values,
            Argument::Into { parameter, element } => match &input[parameter] {
                Argument::Array(values) => values.get(element..).unwrap_or_default(),
                _ => &[],
            },
        };
        let length = inputs::length(&manifest.signature, input, &domain).unwrap_or(usize::MAX);
        ensure!(
            values.len() >= length,
            say(message!("`{name}` needs at least this many elements: {count}.", name = name, count = length))
        );
        if let Some((least, greatest)) = domain.range {
            let values = &values[..values.len().saturating_sub(domain.terminated.into())];
            let is_within =
                values.iter().all(|&bits| (least.into()..=greatest.into()).contains(&shape.number.integer(bits)));
            ensure!(
                is_within,
                say(message!(
                    "`{name}` must lie between {least} and {greatest}.",
                    name = name,
                    least = least,
                    greatest = greatest
                ))
            );
        }
    }
    Ok(())
}
