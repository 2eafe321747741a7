//! The subcommands, as they are typed.

use optbook_bench::host;
use std::process::Command;

fn bench(words: &[&str]) -> anyhow::Result<String> {
    host::output(Command::new(env!("CARGO_BIN_EXE_optbook-bench")).args(words).current_dir(env!("CARGO_MANIFEST_DIR")))
}

/// The cells of the table row with this name.
fn row<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = table.lines().map(|line| line.split('|').skip(1).map(str::trim).collect::<Vec<_>>());
    rows.find(|cells| cells.first() == Some(&name)).unwrap_or_else(|| panic!("no row `{name}` in\n{table}"))
}

#[test]
fn csmith_programs_give_the_checksum_of_gcc() {
    let output = Command::new(env!("CARGO_BIN_EXE_optbook-bench")).args(["csmith", "30"]).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    assert!(report.split(' ').next().unwrap().parse::<u32>().unwrap() >= 24, "{report}");
}

#[test]
fn csmith_names_the_pass_that_changes_a_result() {
    let folder = tempfile::tempdir().unwrap();
    // Writing a float through an int is undefined, so the optimizer may keep the float's old value.
    let program = "int printf(const char *, ...);
        __attribute__((weak)) float f(float *a, int *b) { *a = 1; *b = 0; return *a; }
        int main(void) { float x; printf(\"%g\\n\", f(&x, (int *)&x)); }";
    std::fs::write(folder.path().join("1.c"), program).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_optbook-bench"));
    let output = command.args(["csmith", "--flags", "-O2", "--folder"]).arg(folder.path()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success() && report.contains("first wrong after `"), "{report}");
}

#[test]
fn optimized_programs_agree_with_gcc_and_stay_near_its_counts() {
    let table = bench(&["quality", "programs"]).unwrap();
    assert!(row(&table, "largest")[3].parse::<f64>().unwrap() <= 1.5, "{table}");
}

#[test]
fn vector_loops_agree_with_scalar_ones_in_half_the_instructions() {
    let table = bench(&["quality", "loops", "--flags", "-O3", "--against", "-O2"]).unwrap();
    assert!(row(&table, "geometric mean")[3].parse::<f64>().unwrap() <= 0.5, "{table}");
}

#[test]
fn only_a_programs_own_instructions_count() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("hello.c"), "#include <stdio.h>\nint main(void) { printf(\"%f\", N); }").unwrap();
    let table = bench(&["quality", folder.path().to_str().unwrap(), "-DN=1.5"]).unwrap();
    for cell in &row(&table, "hello")[1..3] {
        assert!((4..12).contains(&cell.parse::<u32>().unwrap()), "{table}");
    }
}
