//! Turns an answer into a program. Nothing in it can reach the solution or any other host file.

use super::{rust_pass, typed};
use crate::course::Exercise;
use crate::figure::Figure;
use crate::inputs::Input;
use crate::manifest::{Kind, Manifest};
use crate::subject::{AMPLE, Subject};
use crate::words::say;
use anyhow::{Context, ensure};
use optbook_base::message;
use optbook_lab::{Entry, File, Program, Recipe, Wanted};

pub fn with(given: &[File], answer: Option<File>, flags: Vec<String>) -> Recipe {
    Recipe { files: answer.into_iter().chain(given.iter().cloned()).collect(), flags, ..Recipe::default() }
}

pub fn flags(manifest: &Manifest) -> anyhow::Result<Vec<String>> {
    shlex::split(&manifest.flags).context("a quote is open in `flags`")
}

/// `training` is the input on which a profile is recorded, if the flags ask for one.
pub fn build<'a>(
    exercise: &'a Exercise,
    given: &[File],
    answer: &File,
    training: &Input,
) -> anyhow::Result<Subject<'a>> {
    let manifest = &exercise.manifest;
    let mut flags = flags(manifest)?;
    let mut recipe = match manifest.kind {
        Kind::Flags => {
            flags.extend(choices(manifest, answer, &[' ', '\n'])?);
            with(given, None, flags)
        }
        Kind::Passes => {
            flags.push(format!("-fpasses={}", choices(manifest, answer, &[' ', '\n', ','])?.join(",")));
            with(given, None, flags)
        }
        Kind::Pass => {
            let wanted = Wanted { ir: true, ..Wanted::default() };
            let before = Program::build(&with(given, None, flags), &Entry::Nothing, wanted)?
                .describe(None, wanted)
                .ir
                .unwrap_or_default();
            let after = rust_pass::run(answer, &before.after)?;
            with(&[], Some(File::new("after-your-pass.ll", after)), vec!["-fpasses=".into()])
        }
        _ => {
            // The answer finds the given headers beside itself, wherever it really lies.
            let beside = |header: &File| File {
                name: std::path::Path::new(&answer.name).with_file_name(&header.name).to_string_lossy().into(),
                ..header.clone()
            };
            let headers = given.iter().filter(|file| file.extension() == "h").map(beside);
            with(&given.iter().cloned().chain(headers).collect::<Vec<_>>(), Some(answer.clone()), flags)
        }
    };
    if let Some(flag) = recipe.flags.iter().position(|flag| flag == "-fprofile-use") {
        recipe.flags.remove(flag);
        let first = Subject::build(manifest, &recipe, Wanted::default())?;
        let outcome = first.runner(None)?.call(training, AMPLE)?.1;
        let profile = first.program.describe(Some(&outcome), Wanted { profile: true, ..Wanted::default() }).profile;
        recipe.files.push(File::new("run.profile", profile.unwrap_or_default()));
        recipe.flags.push("-fprofile-use=run.profile".into());
    }
    let ir = matches!(manifest.kind, Kind::Ir | Kind::Pass) || manifest.budget.contains_key(&Figure::IrInstructions);
    Subject::build(manifest, &recipe, Wanted { remarks: true, ir, ..Wanted::default() })
}

/// The flags or passes of a typed answer, which must be among those that the exercise allows.
fn choices(manifest: &Manifest, answer: &File, separators: &[char]) -> anyhow::Result<Vec<String>> {
    let text = typed(answer)?.replace('\t', " ");
    let words: Vec<String> = text.split(separators).filter(|word| !word.is_empty()).map(str::to_owned).collect();
    let usual =
        if manifest.kind == Kind::Flags { vec!["-O*".into(), "-f*".into(), "-Wl,*".into()] } else { vec!["*".into()] };
    let allowed = if manifest.require.allowed.is_empty() { &usual } else { &manifest.require.allowed };
    for word in &words {
        let matches =
            |pattern: &String| pattern.strip_suffix('*').map_or(word == pattern, |stem| word.starts_with(stem));
        ensure!(
            allowed.iter().any(matches),
            say(message!(
                "`{word}` is not allowed here. Choose from: {allowed}",
                word = word,
                allowed = allowed.join(" ")
            ))
        );
    }
    let most = manifest.require.at_most.unwrap_or(64);
    ensure!(
        words.len() <= most,
        say(message!("You chose {count}, but the most allowed is {most}.", count = words.len(), most = most))
    );
    Ok(words)
}
