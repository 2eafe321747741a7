use crate::Project;

const TABLE: &str = "#include <runtime_const.h>
static unsigned shift;
static long *table;
void set_up(long *entries, unsigned bits) {
    table = entries;
    shift = 32 - bits;
    runtime_const_init(table);
    runtime_const_init(shift);
}
long look_up(unsigned hash) { return runtime_const(table)[hash >> runtime_const(shift)]; }
";

const MAIN: &str = r#"#include <stdio.h>
void set_up(long *entries, unsigned bits);
long look_up(unsigned hash);
int main(void) {
    long entries[] = {1, 20, 300, 4000};
    for (unsigned bits = 1; bits <= 2; bits++) {
        set_up(entries, bits);
        printf("%ld ", look_up(0) + look_up(-1));
    }
}
"#;

const EARLY: &str = "long look_up(unsigned hash);\nint main(void) { return look_up(1); }";

fn project() -> Project {
    Project::new(&[("table.c", TABLE), ("main.c", MAIN), ("early.c", EARLY)])
}

#[test]
fn every_use_is_patched_natively_and_in_the_emulator() {
    let project = project();
    for flags in ["-O0", "-O2", "-O3 -flto", "-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections"] {
        project.output(&format!("optbook cc {flags} table.c main.c"));
        assert_eq!(project.output("./a.out"), "21 4001 ", "{flags}");
        assert_eq!(project.output("optbook run a.out"), "21 4001 ", "{flags}");
    }
    assert_eq!(project.output("optbook run --compiler gcc -O2 table.c main.c"), "21 4001 ");
}

#[test]
fn a_use_reads_no_memory() {
    let report = project().output("optbook run -O2 --json --measure look_up table.c main.c");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    // Each of the four calls reads its entry and its return address.
    assert_eq!(report["counts"]["reads"], 8);
}

#[test]
fn a_read_before_patching_stops_the_program() {
    let project = project();
    project.output("optbook cc -O2 -flto table.c early.c");
    for command in ["./a.out", "optbook run a.out", "optbook run -O2 --call look_up(1) table.c"] {
        let output = project.run(command);
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("read before runtime_const_init"),
            "{command}: {output:?}"
        );
        assert!(!output.status.success(), "{command}");
    }
}
