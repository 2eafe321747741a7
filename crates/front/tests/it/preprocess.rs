//! The preprocessor, beside `gcc -E` and on bad input.

use optbook_base::{Diagnostic, Symbol};
use optbook_front::preprocess::{
    Includes, MacroFlag, Options, Preprocessed, SourceFile, preprocess, preprocess_to_text,
};
use optbook_front::token::TokenKind;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn file(&self, path: &str) -> Result<Option<Arc<str>>, Diagnostic> {
        Ok(self.0.iter().find(|(name, _)| *name == path).map(|(_, text)| Arc::from(*text)))
    }

    fn bundled(&self, name: &str) -> Option<Arc<str>> {
        (name == "limits.h").then(|| "bundled".into())
    }
}

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile { name: Symbol::from(name), text: text.into() }
}

fn run(text: &str) -> Preprocessed {
    preprocess(&[file("<stdin>", text)], &Options::default(), &Files(&[("<stdin>", text)]))
}

fn words(result: &Preprocessed) -> String {
    assert_eq!(result.diagnostics.iter().find(|diagnostic| diagnostic.is_error()), None);
    result.tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ").trim_end().to_owned()
}

fn first_error(text: &str) -> String {
    run(text).diagnostics.first().expect(text).to_string().replace("<stdin>:", "")
}

/// gcc's output, if it accepts the text.
fn gcc(text: &str) -> Option<String> {
    let mut command = Command::new("gcc");
    command.args(["-E", "-P", "-w", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("the tests need gcc");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

fn assert_same_as_gcc(text: &str) {
    let Some(expected) = gcc(text) else {
        return assert!(run(text).diagnostics.iter().any(Diagnostic::is_error), "gcc refuses:\n{text}");
    };
    let expected = words(&run(&expected));
    let ours = words(&run(text));
    for (ours, expected) in ours.split(';').zip(expected.split(';')) {
        assert_eq!(ours, expected, "in\n{text}");
    }
    assert_eq!(ours, expected);
    let (printed, _) = preprocess_to_text(&[file("<stdin>", text)], &Options::default(), &Files(&[]));
    assert_eq!(words(&run(&printed)), expected);
}

#[test]
fn macros_expand_as_in_gcc_with_any_line_ends() {
    let text = include_str!("preprocess/macros.c");
    assert!(gcc(text).is_some());
    for line_end in ["\n", "\r\n", "\r"] {
        assert_same_as_gcc(&text.replace('\n', line_end));
    }
}

fn soup(words: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(words), 0..most).prop_map(|words| words.join(" "))
}

fn arithmetic() -> impl Strategy<Value = String> {
    const OPERATORS: &[&str] = &["*", "+", "-", "<<", ">>", "<", ">=", "==", "&", "^", "|", "&&", "||", "? 3u :"];
    let leaf = prop::sample::select(&["0", "1", "7u", "-3", "~5", "!x", "'a'", "0x8000000000000000", "-9 / 2"][..]);
    leaf.prop_map(String::from).prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), prop::sample::select(OPERATORS), inner).prop_map(|(a, op, b)| format!("{a} {op} ({b})"))
    })
}

const BODY: &[&str] =
    &["A", "B", "F", "G", "x", "y", "F(x)", "G(y, A)", "G(,)", "(x)", "x ## y", "A ## x", "1", "(B, 2)"];
const NOISE: &[&str] = &[
    "\n#define",
    "\n#if",
    "\n#else",
    "\n#endif",
    "\n#include",
    "\n#pragma",
    "\n#line",
    "\n",
    "F",
    "F(",
    "x",
    "(",
    ")",
    ",",
    "#",
    "##",
    "...",
    "__VA_ARGS__",
    "__VA_OPT__",
    "_Pragma",
    "defined",
    "__has_include",
    "pack",
    "\"",
    "'",
    "\\",
    "/*",
    "<",
    ">",
    "0",
    "/",
    "é",
    "\\u12",
];

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_macros_expand_as_in_gcc(bodies in prop::collection::vec(soup(BODY, 5), 4)) {
        let heads = ["A", "B", "F(x)", "G(x, y)"];
        let text: String = heads.iter().zip(bodies).map(|(head, body)| format!("#define {head} {body}\n")).collect();
        assert_same_as_gcc(&(text.replace(" ## ", "##") + "A; B; F(A); G(F, G)(B, 3); F(F(B))(4); G(A,);"));
    }

    #[test]
    fn random_conditions_hold_as_in_gcc(tests in prop::collection::vec(arithmetic(), 20)) {
        let check = |test: &String| format!("#if {test}\nyes\n#endif\n#if ({test}) < 0\nnegative\n#endif\n;\n");
        assert_same_as_gcc(&tests.iter().map(check).collect::<String>());
    }

    #[test]
    fn noise_ends_in_one_end_token(texts in prop::collection::vec(soup(NOISE, 30), 300)) {
        for text in texts {
            let tokens = run(&format!("#define F(x, ...){text}")).tokens;
            prop_assert_eq!(tokens.iter().position(|token| token.kind == TokenKind::End), Some(tokens.len() - 1));
        }
    }
}

#[test]
fn headers_are_searched_in_order_and_read_once_when_guarded() {
    let files = Files(&[
        ("src/near.h", "#pragma once\nnear\n#include \"sub/deep.h\""),
        ("src/sub/deep.h", "#ifndef DEEP\n#define DEEP\n__FILE__\n#endif"),
        ("src/open.h", "#ifndef OPEN\n#define OPEN\n#else\nagain\n#endif"),
        ("one/near.h", "far"),
        ("one/limits.h", "one\n#include_next <limits.h>"),
        ("two/limits.h", "two\n#include_next <limits.h>"),
    ]);
    let main = r#"
        #include "near.h"
        #include "near.h"
        #include <near.h>
        #include "sub/deep.h"
        #undef DEEP
        #include "sub/deep.h"
        #include "open.h"
        #include "open.h"
        #if __has_include(HEADER) && !__has_include("none.h") && !defined __linux__ && __OPTIMIZE__
        #include HEADER
        #endif"#;
    let options = Options {
        macros: vec![MacroFlag::Define("HEADER=<limits.h>".into()), MacroFlag::Undefine("__linux__".into())],
        include_directories: vec!["one".into(), "two".into()],
        optimize: true,
    };
    let result = preprocess(&[file("src/main.c", main), file("<call>", "HEADER")], &options, &files);
    assert_eq!(words(&result), r#"near "src/sub/deep.h" far "src/sub/deep.h" again one two bundled < limits . h >"#);
}

#[test]
fn packing_is_passed_on_in_order() {
    let text = "#pragma pack(push, a, 2)\n#pragma pack(push, 1)\nx\n#pragma pack(pop, a)\n_Pragma(\"pack(4)\")\n#pragma pack()";
    assert_eq!(words(&run(text)), "2 1 x 0 4 0");
}

#[test]
fn tokens_keep_the_place_where_they_were_written() {
    let result = run("#define INNER 1\n#define OUTER(x) INNER x\n a \\\n  OUTER(\n y)");
    let places: Vec<_> = result.tokens.iter().map(|token| (token.place.line, token.place.column)).collect();
    assert_eq!(places, [(3, 2), (4, 3), (5, 2), (5, 3)]);
    let explained = result.expansions.explain(Diagnostic::general(""), result.tokens[1].expansion);
    assert_eq!(explained.labels.iter().map(|label| label.place.line).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn mistakes_are_named_at_their_place() {
    for (text, expected) in [
        ("puts(“hi”);", "1:6: error: `“` is a curly quote"),
        ("int\u{3000}x;", "1:4: error: this is a full-width space"),
        ("x = 1；", "1:6: error: `；` is a full-width character"),
        ("#include “a.h”", "1:10: error: `“` is a curly quote"),
        ("\nputs(\"hi);", "2:6: error: this string has no closing"),
        ("x /* y", "1:3: error: this comment has no closing"),
        ("#include <setjmp.h>", "1:10: error: <setjmp.h> is not supported"),
        ("#inlcude <a.h>", "1:2: error: `#inlcude` is not a directive"),
        ("#ifdef A\n", "1:2: error: this `#ifdef` has no `#endif`"),
        ("#if 1\n#else\n#else\n#endif", "3:2: error: `#else` cannot follow `#else`"),
        ("#if 1 +\n#endif", "1:8: error: expected an integer expression"),
        ("#define F(a) a\nF(1, 2)", "2:1: error: the macro `F` takes 1 argument, not 2"),
        ("#define F(a) a\nF(1", "2:1: error: the arguments of the macro `F` have no closing"),
        ("#define A 1\n#define A 2", "2:9: warning: the macro `A` is defined again"),
        ("#error don't", "1:2: error: #error don't"),
    ] {
        assert!(first_error(text).starts_with(expected), "{}", first_error(text));
    }
}

#[test]
fn runaway_input_meets_a_limit() {
    let doubling = |leaf: &str| (0..60).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect::<String>() + leaf;
    for text in [
        doubling("M0"),
        doubling("#define M60\nM0"),
        format!("#define C(a) a##a\n#define D(a) C(a)\n{}x{}", "D(".repeat(60), ")".repeat(60)),
        format!("#define F(a) a\n{}x{}", "F(".repeat(2000), ")".repeat(2000)),
        format!("#if {}1\n#endif", "(".repeat(100_000)),
        "#include \"<stdin>\"".to_owned(),
        "#if __INCLUDE_LEVEL__ < 99\n#include \"<stdin>\"\n#include \"<stdin>\"\n#endif".to_owned(),
        format!("#define A \"{}\"\n{}", "x".repeat(1 << 20), "A ".repeat(100_000)),
        " ".repeat(17 << 20),
    ] {
        assert!(first_error(&text).contains("limit"));
    }
}
