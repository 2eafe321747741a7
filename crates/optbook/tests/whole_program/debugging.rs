use crate::Project;

const MAIN: &str = r#"struct point { int x; double y; unsigned flag : 3; struct point *next; };
enum colour { RED, GREEN } favourite = GREEN;
int scale(int value);
int walk(struct point *p, int steps) {
    int total = p->x;
    for (int i = 0; i < steps; i++) {
        short total[2] = {i, 7};
        p->x += scale(total[1]);
    }
    return total;
}
int main(int count, char **arguments) {
    struct point origin = {3, 1.5, 5};
    walk(&origin, count + 1);
    return origin.x != 31;
}
"#;

const OTHER: &str = "volatile int seen;
__attribute__((noinline)) void note(int value) {
    seen = value;
}
int scale(int value) {
    note(value);
    return seen * 2;
}
int unused(int n) { return n + 1; }
int also_unused(int n) { return n + 2; }
";

fn project() -> Project {
    Project::new(&[("main.c", MAIN), ("other.c", OTHER)])
}

/// Runs gdb, and checks that what it prints holds these pieces in this order.
fn check_session(flags: &str, commands: &[&str], expected: &[&str]) {
    let project = project();
    project.output(&format!("optbook cc -g {flags} main.c other.c"));
    let commands: String = commands.iter().map(|command| format!(" -ex '{command}'")).collect();
    let printed = project.output(&format!("gdb -nx -batch{commands} ./a.out"));
    let mut rest = printed.as_str();
    for piece in expected {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no `{piece}` where expected in:\n{printed}")).1;
    }
}

#[test]
fn gdb_steps_and_prints_unoptimized_code() {
    check_session(
        "-O0",
        &[
            "break walk",
            "run",
            "next",
            "print total",
            "print *p",
            "next",
            "next",
            "print total",
            "step",
            "backtrace",
            "print favourite",
        ],
        &[
            "steps=2) at main.c:5",
            "6\t    for",
            "$1 = 3",
            "$2 = {x = 3, y = 1.5, flag = 5, next = 0x0}",
            "7\t",
            "8\t",
            "$3 = {0, 7}",
            "#0  scale (value=7) at other.c:6",
            "steps=2) at main.c:8",
            "in main (count=1, ",
            "$4 = GREEN",
        ],
    );
}

#[test]
fn a_backtrace_shows_a_function_inlined_from_another_file() {
    let frames =
        ["#0  note", "at other.c:3", " scale (", "at other.c:6", " walk (", "at main.c:8", " main (", "at main.c:14"];
    check_session(
        "-O2 -flto",
        &["break note", "run", "backtrace", "up", "info frame"],
        &[&frames[..], &["inlined into frame 2"]].concat(),
    );
}

#[test]
fn debug_information_is_valid_and_changes_no_code() {
    let project = project();
    for flags in ["-O0", "-O2", "-O3 -flto", "-O1 -ffunction-sections -fdata-sections -Wl,--gc-sections"] {
        let [plain, described] = ["", "-g"].map(|debug| {
            project.output(&format!("optbook cc {debug} {flags} main.c other.c"));
            project.output("objdump -s -j .text -j .rodata -j .data a.out")
        });
        assert_eq!(plain, described, "{flags}");
        assert!(project.output("llvm-dwarfdump-19 --verify a.out").contains("No errors"), "{flags}");
    }
}
