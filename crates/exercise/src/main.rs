//! The student's exercise runner, and the instructor's grader.

mod arithmetic;
mod author;
mod check;
mod course;
mod desk;
mod figure;
mod grade;
mod inputs;
mod manifest;
mod signature;
mod student;
mod subject;
mod verify;
mod view;
mod watch;
mod words;

use clap::{CommandFactory, Parser, Subcommand};
use course::Course;
use desk::Desk;
use optbook_base::message;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use words::say;

/// The exit status when the runner could not give a verdict. A wrong answer gives 1.
const CANNOT_CHECK: u8 = 2;

#[derive(Parser)]
#[command(version, about = say(message!("Opens the next exercise, and checks it on every save.")))]
#[command(after_help = example("--lang ko"))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(long, global = true, value_name = "CODE", help = say(message!("The language: en, bn, id, ja or ko. By default it follows the locale.")))]
    lang: Option<String>,
    #[arg(long, global = true, value_name = "DIR", help = say(message!("The folder of exercises. By default it is the nearest `exercises`.")))]
    exercises: Option<PathBuf>,
    #[arg(long, global = true, value_name = "DIR", help = say(message!("The folder of your answers. By default it is `answers`, beside the exercises.")))]
    answers: Option<PathBuf>,
    #[arg(long, global = true, default_value_t = 0, help = say(message!("The seed of the hidden inputs.")))]
    seed: u64,
}

#[derive(Subcommand)]
enum Command {
    #[command(about = say(message!("Opens an exercise by its name or number.")), after_help = example("watch 12"))]
    Watch { name: Option<String> },
    #[command(about = say(message!("Lists the exercises.")), after_help = example("list --json"))]
    List {
        #[arg(long)]
        json: bool,
    },
    #[command(about = say(message!("Checks an answer once.")), after_help = example("check 12"))]
    Check { name: Option<String> },
    #[command(about = say(message!("Shows one more hint.")), after_help = example("hint"))]
    Hint { name: Option<String> },
    #[command(about = say(message!("Shows the solution.")), after_help = example("solution 12"))]
    Solution { name: Option<String> },
    #[command(about = say(message!("Starts an exercise again, and keeps your answer as a backup.")), after_help = example("reset 12"))]
    Reset { name: Option<String> },
    #[command(about = say(message!("Proves that starters and known cheats fail, and that solutions pass.")), after_help = example("verify --verbose 12"))]
    Verify {
        names: Vec<String>,
        /// Show every verdict
        #[arg(long, short)]
        verbose: bool,
    },
    #[command(about = say(message!("Grades a folder of submissions.")))]
    Grade(grade::Args),
    #[command(about = say(message!("Makes a homework handout, without solutions.")), after_help = example("export homework-1 3 4 5"))]
    Export {
        #[arg(default_value = "handout")]
        folder: PathBuf,
        names: Vec<String>,
    },
    #[command(about = say(message!("Starts an exercise of your own.")), after_help = example("new fast-average --kind budget"))]
    New {
        name: String,
        #[arg(long, value_enum, default_value = "budget")]
        kind: manifest::Kind,
    },
    #[command(about = say(message!("Prints a completion script for a shell.")), after_help = example("completions bash"))]
    Completions { shell: clap_complete::Shell },
}

fn example(arguments: &str) -> String {
    format!("{}\n  exercise {arguments}", say(message!("Example:")))
}

fn main() -> ExitCode {
    // The help is translated too, so the language is needed before the command line is parsed.
    let words: Vec<String> = std::env::args_os()
        .flat_map(|word| word.to_string_lossy().splitn(2, '=').map(str::to_owned).collect::<Vec<_>>())
        .collect();
    let asked = words.iter().skip_while(|word| *word != "--lang").nth(1).cloned();
    words::choose(
        asked.unwrap_or_else(|| optbook_locale::system_language(&optbook_locale::product_languages()).into()),
    );
    match run(Cli::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error:#}");
            CANNOT_CHECK.into()
        }
    }
}

/// The nearest folder `exercises` from here upward, or else the one in the checkout that this was built from.
fn exercise_folder() -> anyhow::Result<PathBuf> {
    let here = std::env::current_dir()?;
    let checkout =
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).filter(|_| std::env::var_os("CARGO").is_some());
    let found = here.ancestors().chain(checkout).map(|folder| folder.join("exercises")).find(|folder| folder.is_dir());
    let found = found.ok_or_else(|| {
        words::error(message!("There is no folder `exercises` here. Go to the book's folder, or to a handout's."))
    })?;
    Ok(found.strip_prefix(&here).unwrap_or(&found).into())
}

fn run(cli: Cli) -> anyhow::Result<bool> {
    let folder = cli.exercises.map_or_else(exercise_folder, Ok);
    match &cli.command {
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "exercise", &mut script);
            return Ok(std::io::stdout().write_all(&script).map(|()| true)?);
        }
        Some(Command::New { name, kind }) => {
            let folder = folder.unwrap_or("exercises".into()).join(name);
            author::scaffold(&folder, *kind)?;
            println!("Made {}. Edit it, then run: exercise verify --verbose {name}", folder.display());
            return Ok(true);
        }
        _ => {}
    }
    let course = &Course::load(&folder?)?;
    if let Some(language) = cli.lang.filter(|_| course.catalog.entries().next().is_none()) {
        let known = optbook_locale::product_languages();
        anyhow::ensure!(
            known.contains(&language.as_str()),
            "there is no language `{language}`; choose from {}",
            known.join(", ")
        );
    }
    let desk = &Desk {
        course,
        folder: cli.answers.unwrap_or_else(|| course.folder.with_file_name("answers")),
        seed: cli.seed,
    };
    let exercise = |name: &Option<String>| desk.choose(name.as_deref()).map(|index| &course.exercises[index]);
    let has_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    match &cli.command.unwrap_or(Command::Watch { name: None }) {
        Command::Watch { name } if has_terminal => watch::watch(desk, desk.choose(name.as_deref())?)?,
        Command::Watch { name } | Command::Check { name } => return student::check(desk, exercise(name)?),
        Command::List { json } => student::list(desk, *json)?,
        Command::Hint { name } => student::hint(desk, exercise(name)?)?,
        Command::Solution { name } => student::solution(desk, exercise(name)?)?,
        Command::Reset { name } => println!("{}", say(student::reset(desk, exercise(name)?)?)),
        Command::Verify { names, verbose } => return verify::verify(&course.select(names)?, cli.seed, *verbose),
        Command::Grade(args) => grade::grade(course, cli.seed, args)?,
        Command::Export { folder, names } => {
            author::export(course, names, cli.seed, folder)?;
            println!("The handout is in {}.", folder.display());
        }
        Command::New { .. } | Command::Completions { .. } => {}
    }
    Ok(true)
}
