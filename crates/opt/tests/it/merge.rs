//! Link-time merging.

use crate::support::{at, callees, run, translate};
use optbook_base::{Diagnostic, SourceType, Symbol};
use optbook_ir::text::print;
use optbook_ir::{Linkage, Module};
use optbook_opt::{Level, Settings, Stage, merge};

fn merged(files: &[&str], visible: &[&str]) -> Result<Module, Diagnostic> {
    let compile = |(index, text): (usize, &&str)| {
        let mut module = translate(&format!("{index}.c"), text);
        run(&mut module, &Settings { stage: Stage::BeforeLink, ..at(Level::O2) });
        module
    };
    merge(files.iter().enumerate().map(compile).collect(), &|name| name == "main" || visible.contains(&name.as_str()))
}

fn linked(files: &[&str], visible: &[&str]) -> Module {
    let mut module = merged(files, visible).unwrap();
    run(&mut module, &Settings { stage: Stage::Link, ..at(Level::O2) });
    module
}

fn defined(module: &Module) -> Vec<&str> {
    module.definitions().map(|function| function.name.as_str()).collect()
}

#[test]
fn calls_and_constants_cross_files() {
    let module = linked(
        &[
            "int scale(int); int main(void) { return scale(6); }",
            "int factor = 7; int scale(int x) { return x * factor; } void unused(void) {}",
        ],
        &[],
    );
    assert_eq!(defined(&module), ["main"]);
    assert!(print(&module).contains("ret i32 42") && module.globals.is_empty());
}

#[test]
fn statics_of_one_name_stay_apart() {
    let files = [
        "static int n = 1; static int get(void) { return n; } int (*a)(void) = get;",
        "static int n = 20; static int get(void) { return n; } int b(void) { return get(); }",
        "int n = 300; extern int (*a)(void); int b(void); int get(void) { return n; } int main(void) { return a() + b() + get(); }",
    ];
    assert!(print(&linked(&files, &[])).contains("ret i32 321"));
}

#[test]
fn a_strong_definition_beats_a_weak_or_inline_one() {
    let weak = "__attribute__((weak)) int f(void) { return 1; } int main(void) { return f(); }";
    for files in [[weak, "int f(void) { return 2; }"], ["int f(void) { return 2; }", weak]] {
        assert!(print(&linked(&files, &[])).contains("ret i32 2"));
    }
    // An object without IR may have the strong one.
    assert_eq!(callees(&linked(&[weak], &["f"]), "main"), ["f"]);
}

#[test]
fn used_and_visible_names_stay() {
    let module = linked(
        &["__attribute__((used)) void kept(void) {} void wanted(void) {} void gone(void) {} int main(void) {}"],
        &["wanted"],
    );
    assert_eq!(defined(&module).len(), 3);
    assert!(module.definitions().all(|function| function.linkage == Linkage::External && function.name != "gone"));
}

#[test]
fn a_call_that_disagrees_with_its_callee_stays_a_call() {
    let module = linked(
        &["int f(long, long); int main(void) { return f(1, 2); }", "volatile int v; int f(int x) { return v + x; }"],
        &[],
    );
    assert_eq!(callees(&module, "main"), ["f"]);
}

#[test]
fn types_follow_their_variables() {
    let module = merged(&["double d; int main(void) {}", "struct s { char c; } *p;"], &[]).unwrap();
    let SourceType::Pointer(record) = module.types[module.globals[&Symbol::from("p")].source.unwrap().1] else {
        panic!("not a pointer")
    };
    let SourceType::Record { members, .. } = &module.types[record] else { panic!("not a struct") };
    assert!(matches!(module.types[members[0].ty], SourceType::Integer { size: 1, .. }));
}

#[test]
fn a_double_definition_names_both_files() {
    assert_eq!(
        merged(&["int x = 1;", "int x(void) { return 1; }"], &[]).unwrap_err().message,
        "`x` is defined twice, in `0.c` and in `1.c`"
    );
}
