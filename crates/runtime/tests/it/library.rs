//! The C library, as our compiler built it, beside glibc.

use crate::native::{link, run_executable, run_with_gcc, tool};
use optbook_compiler::File;
use std::process::{Command, Output, Stdio};

fn source(name: &str) -> String {
    format!("{}/tests/library/{name}.c", env!("CARGO_MANIFEST_DIR"))
}

fn standard_input() -> Stdio {
    std::fs::File::open(source("input")).unwrap().into()
}

fn run_ours(input: File) -> Output {
    run_executable(&link(&input, &["-fno-builtin"]), standard_input())
}

/// The lines printed with our library, and with glibc.
fn outputs(name: &str, ours: File) -> [Vec<String>; 2] {
    let both = [run_ours(ours), run_with_gcc(&source(name), standard_input())];
    assert_eq!(both[0].status, both[1].status, "{name}");
    let lines =
        both.map(|output| String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect::<Vec<_>>());
    assert_eq!(lines[0].len(), lines[1].len(), "{name}");
    lines
}

fn assert_same_as_glibc(name: &str, ours: File) {
    let [ours, glibc] = outputs(name, ours);
    ours.iter().zip(&glibc).for_each(|(ours, glibc)| assert_eq!(ours, glibc, "{name}"));
}

#[test]
fn programs_print_what_they_print_with_glibc() {
    for name in ["format", "input", "general"] {
        assert_same_as_glibc(name, File::read(&source(name)).unwrap());
    }
}

#[test]
fn objects_compiled_with_glibcs_headers_link_and_run() {
    for (compiler, name) in [("gcc", "input"), ("gcc", "general"), ("clang-19", "general")] {
        let object = tempfile::Builder::new().suffix(".o").tempfile().unwrap();
        let flags = ["-w", "-O2", "-U_FORTIFY_SOURCE", "-fno-stack-protector", "-c", &source(name), "-o"];
        tool(Command::new(compiler).args(flags).arg(object.path()));
        assert_same_as_glibc(name, File::read(object.path().to_str().unwrap()).unwrap());
    }
}

#[test]
fn math_is_as_near_to_glibc_as_glibc_is_to_the_truth() {
    let [ours, glibc] = outputs("math", File::read(&source("math")).unwrap());
    let bits = |line: &str| line.rsplit(' ').next().unwrap().parse::<i64>().unwrap();
    for (ours, glibc) in ours.iter().zip(&glibc) {
        // In units of the last place.
        let tolerance = match ours.split(' ').next().unwrap() {
            "sqrt" | "floor" | "ceil" | "trunc" | "round" | "rint" | "fabs" | "logb" | "fmod" | "remainder"
            | "fdim" => 0,
            "nextafter" | "copysign" | "cancelling_fma" | "mixed_fma" | "scale" => 0,
            "cbrt" | "erfc" | "tgamma" | "lgamma" | "tanh" | "log10" => 3,
            _ => 1,
        };
        assert!(bits(ours).abs_diff(bits(glibc)) <= tolerance, "{ours}, but glibc has {glibc}");
    }
}

#[test]
fn a_program_may_define_the_librarys_names_for_itself() {
    let program = r#"
        int printf(const char *, ...), strncmp(const char *, const char *, unsigned long);
        int write = 1, strnlen = 2;
        int strcmp(const char *a, const char *b) { return 3; }
        int main(void) { printf("%d %d %d %.1s", write + strnlen, strcmp("", ""), strncmp("a", "b", 0), "xy"); }"#;
    assert_eq!(run_ours(File::new("own.c", program)).stdout, b"3 3 0 x");
}

#[test]
fn a_program_carries_only_what_it_uses() {
    let holds = |body: &str, name: &str| {
        let executable =
            link(&File::new("small.c", format!("#include <stdio.h>\nint main(void) {{ {body} }}")), &["-fno-builtin"]);
        executable.windows(name.len()).any(|window| window == name.as_bytes())
    };
    assert!(!holds("", "stdout") && holds("puts(\"\");", "stdout"));
    assert!(!holds("puts(\"\");", "__format") && !holds("puts(\"\");", "fwrite"));
}

#[test]
fn misuse_stops_the_program_and_keeps_its_output() {
    for (body, message) in [
        ("assert(1 > 2);", "stop.c:4: main: Assertion `1 > 2' failed.\n"),
        ("char *a = malloc(9), *b = malloc(9); free(a); free(b); free(b);", "already freed"),
        ("int raise(int); raise(0); perror(\"still here\"); raise(6);", "still here"),
        ("printf(\"%Lf\");", "long double is not supported"),
    ] {
        let headers = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
        let output = run_ours(File::new("stop.c", format!("{headers}int main(void) {{ printf(\"so far\"); {body} }}")));
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(134), &b"so far"[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
