//! Grades a folder of submissions. The marks depend on the answers and the seed alone.

use crate::check::{Checker, Verdict};
use crate::course::{Course, entries, file_name, read};
use crate::manifest::Kind;
use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// How many students are graded between writes, which bounds the memory.
const BATCH: usize = 32;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  exercise grade submissions --seed 2718 --only sum-formula,count-positive")]
pub struct Args {
    /// Holds a folder for each student, with their answers or their `answers` folder in it
    folder: PathBuf,
    /// Grade just these exercises
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    only: Vec<String>,
    /// Where grades.csv and grades.json go [default: FOLDER]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take FOLDER as one submission, and write Gradescope's results.json to this file
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// Also grade passes written in Rust. They run natively, with your rights: use a container
    #[arg(long)]
    run_rust: bool,
    /// How many threads to use [default: all]
    #[arg(long, short, default_value_t = 0, hide_default_value = true)]
    jobs: usize,
}

pub fn grade(course: &Course, seed: u64, args: &Args) -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(args.jobs).build_global()?;
    let selected = course.select(&args.only)?;
    let (exercises, skipped): (Vec<_>, Vec<_>) =
        selected.into_iter().partition(|exercise| args.run_rust || exercise.manifest.kind != Kind::Pass);
    if !skipped.is_empty() {
        eprintln!("Passes in Rust are left out ({}); --run-rust grades them.", skipped.len());
    }
    let checkers =
        exercises.par_iter().map(|exercise| Checker::new(exercise, seed)).collect::<anyhow::Result<Vec<_>>>()?;
    ensure!(args.folder.is_dir(), "`{}` is not a folder", args.folder.display());
    match &args.gradescope {
        Some(results) => {
            let test = |(checker, verdict): (&Checker, Verdict)| {
                let (name, points) = (&checker.exercise.name, checker.exercise.manifest.points);
                json!({ "name": name, "score": score(checker, &verdict), "max_score": points, "output": verdict.explanation, "output_format": "text" })
            };
            let tests: Vec<_> = checkers.iter().zip(verdicts(&checkers, &args.folder)).map(test).collect();
            let json = json!({ "output": format!("Graded with {}.", optbook_lab::VERSION), "tests": tests });
            std::fs::write(results, format!("{json:#}\n"))
                .with_context(|| format!("cannot write `{}`", results.display()))
        }
        None => grade_class(&checkers, seed, &args.folder, args.out.as_ref().unwrap_or(&args.folder)),
    }
}

fn grade_class(checkers: &[Checker], seed: u64, folder: &Path, out: &Path) -> anyhow::Result<()> {
    let is_student = |path: &PathBuf| {
        path.is_dir() && path != out && !file_name(path).starts_with('.') && file_name(path) != "__MACOSX"
    };
    let students: Vec<PathBuf> = entries(folder)?.into_iter().filter(is_student).collect();
    ensure!(!students.is_empty(), "`{}` holds no student's folder", folder.display());
    std::fs::create_dir_all(out)?;
    // The last grades stay in place until the new ones are whole.
    let draft = || tempfile::Builder::new().make_in(out, |path| std::fs::File::create_new(path));
    let (mut csv_file, mut json) = (draft()?, BufWriter::new(draft()?));
    // Without a byte-order mark, Excel misreads names that are not ASCII.
    csv_file.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::Writer::from_writer(csv_file);
    let names = checkers.iter().map(|checker| as_text(&checker.exercise.name));
    csv.write_record(
        ["student", "total", "possible"].map(String::from).into_iter().chain(names).chain(["compiler".into()]),
    )?;
    write!(json, "{{\"version\": 1, \"compiler\": {}, \"seed\": {seed}, \"students\": [", json!(optbook_lab::VERSION))?;

    let possible: u32 = checkers.iter().map(|checker| checker.exercise.manifest.points).sum();
    let bar = ProgressBar::new(students.len() as u64);
    let mut separator = "";
    for batch in students.chunks(BATCH) {
        let graded: Vec<Vec<Verdict>> =
            batch.par_iter().map(|student| verdicts(checkers, student)).inspect(|_| bar.inc(1)).collect();
        for (student, verdicts) in batch.iter().map(|student| file_name(student)).zip(graded) {
            let scores: Vec<u32> =
                checkers.iter().zip(&verdicts).map(|(checker, verdict)| score(checker, verdict)).collect();
            let total: u32 = scores.iter().sum();
            let figures = [total, possible].into_iter().chain(scores.iter().copied()).map(|figure| figure.to_string());
            csv.write_record([as_text(&student)].into_iter().chain(figures).chain([optbook_lab::VERSION.into()]))?;
            let result = |((checker, verdict), score): ((&Checker, Verdict), u32)| json!({ "name": checker.exercise.name, "passed": verdict.passed, "score": score, "explanation": verdict.explanation });
            let results: Vec<_> = checkers.iter().zip(verdicts).zip(scores).map(result).collect();
            let record = json!({ "student": student, "total": total, "possible": possible, "exercises": results });
            write!(json, "{}\n{record}", std::mem::replace(&mut separator, ","))?;
        }
    }
    writeln!(json, "\n]}}")?;
    bar.finish_and_clear();
    let paths = ["grades.csv", "grades.json"].map(|name| out.join(name));
    csv.into_inner().map_err(|error| error.into_error())?.persist(&paths[0])?;
    json.into_inner().map_err(|error| error.into_error())?.persist(&paths[1])?;
    Ok(writeln!(
        std::io::stdout(),
        "Graded {} students: {} and {}",
        students.len(),
        paths[0].display(),
        paths[1].display()
    )?)
}

fn score(checker: &Checker, verdict: &Verdict) -> u32 {
    if verdict.passed { checker.exercise.manifest.points } else { 0 }
}

fn verdicts(checkers: &[Checker], submission: &Path) -> Vec<Verdict> {
    let judge = |checker: &Checker| {
        let name = checker.exercise.answer_name();
        // A link could lead to the solution, or to any other file of the host.
        let is_plain = |path: &Path| {
            path.ancestors().take_while(|part| *part != submission).all(|part| !part.is_symlink()) && path.is_file()
        };
        let path =
            [submission.join(&name), submission.join("answers").join(&name)].into_iter().find(|path| is_plain(path));
        let missing = || crate::words::error(optbook_base::message!("There is no plain file `{file}`.", file = name));
        match path.ok_or_else(missing).and_then(|path| read(&path)) {
            Ok(answer) => checker.check(&optbook_lab::File { name, ..answer }),
            Err(error) => Verdict { explanation: error.to_string(), ..Verdict::default() },
        }
    };
    checkers.iter().map(judge).collect()
}

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']) {
        format!("'{cell}")
    } else {
        cell.into()
    }
}
