//! The commands that take a book: `traces`, `build` and `serve`.

use super::Bench;
use super::programs::pipeline;
use crate::host::Cost;
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

const LANGUAGES: &str = "bn = \"bn\"\nid = \"id\"\nja = \"ja\"\nko = \"ko\"\n";

/// Each lesson has a snippet of its own, with steps and per-pass runs.
fn lesson(seed: usize) -> String {
    let prose =
        "A paragraph of the usual length, with a figure in it: {{#count stages.O2.instructions}} instructions.\n\n"
            .repeat(20);
    format!(
        "# Lesson\n\n```c trace id=stages opt=O0,O2 view=compare,player,passes\n{}```\n\n{prose}",
        pipeline(1, seed)
    )
}

pub fn measure(bench: &mut Bench, scale: usize) -> Result<()> {
    let (lessons, book) = (20 * scale, format!("book{scale}"));
    let manifest =
        format!("[book]\ntitle = \"Bench\"\n[preprocessor.optbook]\n[preprocessor.optbook.languages]\n{LANGUAGES}");
    bench.write(&format!("{book}/book.toml"), manifest)?;
    bench.write(
        &format!("{book}/src/SUMMARY.md"),
        (0..lessons).map(|index| format!("- [Lesson]({index}.md)\n")).collect::<String>(),
    )?;
    (0..lessons).try_for_each(|index| bench.write(&format!("{book}/src/{index}.md"), lesson(index)))?;

    // The peers are slow, so they count only the book of the usual size.
    let mut peer = 0.0;
    for index in (0..lessons).filter(|_| scale == 1) {
        bench.write("snippet.c", pipeline(1, index))?;
        peer += bench.counted_by_peers("snippet.c", "-O0")? + bench.counted_by_peers("snippet.c", "-O2")?;
    }
    let input = format!("{lessons} lessons");
    bench.add(
        "traces",
        &input,
        bench.cost(&format!("optbook traces {book}"))?,
        (scale == 1).then_some(("gcc, cachegrind", peer)),
    );
    bench.add("build", &format!("{input}, 5 languages"), bench.cost(&format!("optbook build {book}"))?, None);
    let reload = reload(bench, &book)?;
    bench.add("serve", &format!("from a save to the page, {input}"), reload, None);
    Ok(())
}

fn reload(bench: &Bench, book: &str) -> Result<Cost> {
    let mut server = bench.shell(&format!("exec optbook serve {book} --port 0")).stdout(Stdio::piped()).spawn()?;
    let mut news =
        BufReader::new(server.stdout.take().context("the server has no output")?).lines().map_while(Result::ok);
    let mut measure = || {
        let serving = news.find(|line| line.starts_with("Serving")).context("the server did not start")?;
        let address = serving.split('/').nth(2).context("the server named no address")?;
        let mut best = f64::MAX;
        for run in 0..bench.runs as usize {
            let start = Instant::now();
            bench.write(&format!("{book}/src/0.md"), lesson(1_000_000 + run))?;
            news.find(|line| line.starts_with("Built")).context("the server did not build again")?;
            let mut connection = TcpStream::connect(address)?;
            write!(connection, "GET /en/0.html HTTP/1.0\r\nHost: {address}\r\n\r\n")?;
            connection.read_to_end(&mut Vec::new())?;
            best = best.min(start.elapsed().as_secs_f64() * 1000.0);
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.id()))?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
        Ok(Cost { milliseconds: best, mebibytes: peak.unwrap_or(0.0) / 1024.0 })
    };
    let cost = measure();
    server.kill().and_then(|()| server.wait())?;
    cost
}
