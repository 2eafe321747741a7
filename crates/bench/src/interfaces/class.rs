//! The exercise runner: checking one answer, and grading a class.

use super::Bench;
use crate::host::{self, Cost};
use anyhow::{Context, Result};
use std::path::Path;

/// How many exercises a homework has.
const HOMEWORK: usize = 5;

pub fn measure(bench: &mut Bench, exercises: &Path) -> Result<()> {
    host::output(bench.shell("cp -r \"$0\" exercises").arg(exercises))?;
    let listed: Vec<serde_json::Value> =
        serde_json::from_str(&host::output(&mut bench.shell("exercise list --json"))?)?;
    let in_c = listed.iter().filter(|exercise| exercise["file"].as_str().is_some_and(|file| file.ends_with(".c")));
    let names: Vec<&str> = in_c.filter_map(|exercise| exercise["name"].as_str()).collect();

    // A whole `check` also starts up and runs the solution, which a save under the watcher does not.
    bench.write("main.c", "int main(void) { return 0; }\n")?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for name in &names {
        std::fs::copy(bench.path(&format!("exercises/{name}/solution.c")), bench.path(&format!("answers/{name}.c")))?;
        ours.push(bench.cost(&format!("exercise check {name}"))?);
        let link = "-w -O2 -Wl,--unresolved-symbols=ignore-all main.c";
        // gcc lacks our header for run-time constants.
        theirs.extend(bench.cost(&format!("gcc {link} answers/{name}.c")).ok());
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        costs.get(costs.len() / 2).copied().context("there is no exercise in C")
    };
    let input = format!("the median of {} in C", names.len());
    bench.add("exercise check", &input, median(ours)?, Some(("gcc, only to build", median(theirs)?.milliseconds)));
    bench.add(
        "exercise verify",
        &format!("{} exercises", listed.len()),
        host::cost(&bench.shell("exercise verify"), 2)?,
        None,
    );

    let homework = &names[..names.len().min(HOMEWORK)];
    for students in [50, 500] {
        for (student, name) in (0..students).flat_map(|student| homework.iter().map(move |name| (student, name))) {
            let file = if student % 3 == 0 { "starter" } else { "solution" };
            let answer = std::fs::read_to_string(bench.path(&format!("exercises/{name}/{file}.c")))?;
            bench.write(
                &format!("class{students}/{student}/{name}.c"),
                format!("typedef int own_name_{student};\n{answer}"),
            )?;
        }
        let cost = bench.cost(&format!("exercise grade class{students} --only {}", homework.join(",")))?;
        bench.add("exercise grade", &format!("{students} students, {} exercises", homework.len()), cost, None);
    }
    Ok(())
}
