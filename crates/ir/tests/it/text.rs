//! The text form, judged by LLVM's tools.

use optbook_ir::text::{PrintOptions, parse, print, print_with};
use std::io::Write;
use std::process::{Command, Stdio};

const OURS: &str = include_str!("../data/ours.ll");
const FEATURES: &str = include_str!("../data/features.c");

fn tool(command: &str, input: &str) -> String {
    let mut words = command.split(' ');
    let mut child = Command::new(words.next().unwrap());
    let child = child.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {command}, which `./x test` installs: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command} failed on\n{input}");
    String::from_utf8(output.stdout).unwrap()
}

fn clang(flags: &str, source: &str) -> String {
    tool(&format!("clang-19 --target=x86_64-linux-gnu {flags} -S -emit-llvm -x c - -o -"), source)
}

fn reprint(text: &str) -> String {
    print(&parse("test.ll".into(), text).unwrap())
}

#[test]
fn our_own_text_survives_a_round_trip() {
    assert_eq!(reprint(OURS), OURS);
    tool("llvm-as-19 -disable-output", OURS);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    assert_eq!(reprint(&format!("\u{feff}{}", OURS.replace('\n', "\r\n"))), OURS);
}

#[test]
fn what_clang_emits_keeps_its_meaning() {
    for flags in ["-O0", "-O0 -g -fno-discard-value-names", "-O1 -Xclang -disable-llvm-passes"] {
        let original = clang(flags, FEATURES);
        let ours = reprint(&reprint(&original));
        assert_eq!(reprint(&ours), ours);
        if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
            assert_eq!(tool("lli-19", &ours), tool("lli-19", &original), "{flags}");
        }
    }
}

#[test]
fn alias_classes_are_printed_on_request_and_read_back() {
    let with_classes = |text: &str| print_with(&parse("test.ll".into(), text).unwrap(), PrintOptions { tbaa: true });
    let original = clang("-O1", "void f(int *a, float *b) { *a = 1; *b = 2; }");
    let ours = with_classes(&original);
    assert_eq!(ours.matches(", !tbaa").count(), 2);
    assert_eq!(with_classes(&ours), ours);
    assert!(!reprint(&original).contains("tbaa"));
    tool("llvm-as-19 -disable-output", &ours);
}

#[test]
fn values_know_their_variable_and_their_line() {
    let module = parse("test.ll".into(), OURS).unwrap();
    let function = &module.functions[1];
    let named = |name: &str| {
        let holds =
            |inst: &_| function[*inst].variable.is_some_and(|variable| function.variables[variable].name == name);
        function.all_insts().filter(holds).map(|inst| function[inst].origin.place.line).collect::<Vec<_>>()
    };
    assert_eq!(named("i"), [24, 29]);
}

#[test]
fn damaged_text_never_panics() {
    let from_clang = clang("-O0", FEATURES);
    let mut rng = fastrand::Rng::with_seed(1);
    for text in [OURS, &from_clang] {
        let words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
        for _ in 0..20_000_000 / text.len() {
            let mut damaged = words.clone();
            damaged[rng.usize(..words.len())] = if rng.bool() { words[rng.usize(..words.len())] } else { "" };
            match parse("test.ll".into(), &damaged.concat()) {
                Ok(module) => _ = reprint(&print(&module)),
                Err(error) => assert!(error.place.is_known(), "{error}"),
            }
        }
    }
}
