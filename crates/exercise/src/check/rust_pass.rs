//! Builds a student's pass with Cargo, against our IR crate, and runs it on IR text.
//!
//! This runs the student's code natively, with the rights of whoever checks it.

use crate::words::say;
use anyhow::{Context, bail, ensure};
use optbook_base::message;
use optbook_lab::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_OUTPUT: u64 = 8 << 10;

const MAIN: &str = r#"mod answer;

fn main() -> Result<(), String> {
    let text = std::fs::read_to_string("before.ll").unwrap();
    let mut module = optbook_ir::text::parse("before.ll".into(), &text).unwrap();
    module.functions.values_mut().filter(|function| function.has_body()).for_each(answer::run);
    if let Err(error) = optbook_ir::verify(&module) {
        eprintln!("{error}");
        std::process::exit(1);
    }
    std::fs::write("after.ll", optbook_ir::text::print(&module)).map_err(|error| error.to_string())
}
"#;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DoesNotBuild(String);

/// The IR after the pass in `answer` has run on each function of `ir`.
pub fn run(answer: &File, ir: &str) -> anyhow::Result<String> {
    let project = project_folder()?;
    std::fs::create_dir_all(project.join("src"))?;
    // One project serves every answer, so that its dependencies are built once.
    let lock = std::fs::File::create(project.join("lock"))?;
    lock.lock()?;
    write_manifest(&project)?;
    std::fs::write(project.join("src/main.rs"), MAIN)?;
    std::fs::write(project.join("src/answer.rs"), answer.text()?)?;
    std::fs::write(project.join("before.ll"), ir)?;
    std::fs::write(project.join("after.ll"), "")?;

    let in_students_terms = |output: &[u8]| String::from_utf8_lossy(output).replace("src/answer.rs", &answer.name);
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--quiet", "--target-dir", "target"]).current_dir(&project);
    let built = cargo.output().context("cannot run `cargo`")?;
    ensure!(built.status.success(), DoesNotBuild(in_students_terms(&built.stderr)));

    let (mut output, writer) = std::io::pipe()?;
    let mut child = Command::new(project.join("target/debug/student-pass"))
        .current_dir(&project)
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let reader = std::thread::spawn(move || {
        let mut kept = Vec::new();
        let _ = output.by_ref().take(MOST_OUTPUT).read_to_end(&mut kept);
        let _ = std::io::copy(&mut output, &mut std::io::sink());
        kept
    });
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        } else if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!(say(message!("Your pass was still running after {seconds} seconds.", seconds = PATIENCE.as_secs())));
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let said = || in_students_terms(&reader.join().unwrap_or_default());
    ensure!(status.success(), "{}\n{}", say(message!("Your pass panicked, or left the IR broken:")), said());
    Ok(std::fs::read_to_string(project.join("after.ll"))?)
}

/// Beside this program if Cargo built it in a checkout, and else in the user's cache.
fn project_folder() -> anyhow::Result<PathBuf> {
    let program = std::env::current_exe()?;
    let target = program.ancestors().skip(1).take(3).find(|folder| folder.join("CACHEDIR.TAG").exists());
    let cache = || Some(std::env::home_dir()?.join(".cache/optbook"));
    Ok(target.map(Path::to_owned).or_else(cache).context("there is no home folder to build in")?.join("student-pass"))
}

fn write_manifest(project: &Path) -> anyhow::Result<()> {
    let ours = Path::new(env!("CARGO_MANIFEST_DIR"));
    let version = env!("CARGO_PKG_VERSION");
    let beside = ["ir".into(), format!("optbook-ir-{version}")].map(|name| ours.with_file_name(name));
    let source = match beside.iter().find(|folder| folder.exists()) {
        Some(folder) => format!("{{ path = {} }}", toml::Value::from(folder.to_string_lossy().as_ref())),
        None => format!("\"={version}\""),
    };
    let manifest = format!(
        "[package]\nname = \"student-pass\"\nedition = \"2024\"\n\n[dependencies]\noptbook-ir = {source}\n\n\
         [profile.dev]\ndebug = false\n\n[workspace]\n"
    );
    if !std::fs::read_to_string(project.join("Cargo.toml")).is_ok_and(|old| old == manifest) {
        // With our versions of the dependencies, there is nothing more to download.
        if let Some(lock) = ours.ancestors().take(3).map(|folder| folder.join("Cargo.lock")).find(|lock| lock.exists())
        {
            std::fs::copy(lock, project.join("Cargo.lock"))?;
        }
        std::fs::write(project.join("Cargo.toml"), manifest)?;
    }
    Ok(())
}
