//! Each file in `tests/cases` lists some passes on its first line, and tests the last of them.
//!
//! That pass must leave the functions named `keep_...` alone, and change all others except those named `helper...`.
//! The result and the pass's remarks are kept as a snapshot.

use crate::support::{assert_llvm_accepts, files_in, passes, translate};
use optbook_ir::Module;
use optbook_ir::text::{print, print_function};
use optbook_opt::{PASSES, optimize};
use std::fmt::Write;

#[test]
fn each_pass_does_its_job_and_no_more() {
    let mut faults = Vec::new();
    for path in files_in("tests/cases") {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let settings = passes(text.lines().next().unwrap().split_once("passes:").unwrap().1);
        let steps = settings.passes.as_ref().unwrap().len();
        let mut module = translate(name, &text);
        let (mut before, mut remarks) = (module.clone(), String::new());
        optimize(
            &mut module,
            &settings,
            Some(&mut |step, module| {
                if step.number < steps {
                    return before = module.clone();
                }
                for remark in step.remarks {
                    writeln!(remarks, "; line {}, {}: {}", remark.place.line, remark.kind, remark.message).unwrap();
                }
            }),
        );
        faults.extend(surprises(&before, &module).map(|fault| format!("{name}: {fault}")));
        assert_llvm_accepts(&print(&module), name);
        module
            .functions
            .retain(|name, function| function.has_body() && !name.starts_with("keep_") && !name.starts_with("helper"));
        insta::with_settings!({ snapshot_path => "../cases", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), format!("{}\n{remarks}", print(&module)));
        });
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn surprises<'a>(before: &'a Module, after: &'a Module) -> impl Iterator<Item = String> + 'a {
    before.definitions().filter(|function| !function.name.starts_with("helper")).filter_map(|function| {
        let is_kept = after.functions.get(&function.name).map(print_function) == Some(print_function(function));
        let verb = if is_kept { "was left alone" } else { "was changed" };
        (is_kept != function.name.starts_with("keep_")).then(|| format!("`{}` {verb}", function.name))
    })
}

#[test]
fn each_pass_has_a_case_that_it_must_leave_alone() {
    let texts: Vec<String> =
        files_in("tests/cases").iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    // These two change no code: `profile.rs` and `cases/function-attrs.c` test what they tell other passes.
    let names = PASSES.iter().map(|pass| pass.name).filter(|name| !["profile", "function-attrs"].contains(name));
    let tests = |text: &String, name: &str| {
        text.lines().next().unwrap().ends_with(&format!(" {name}")) && text.contains("keep_")
    };
    let untested: Vec<&str> = names.filter(|name| !texts.iter().any(|text| tests(text, name))).collect();
    assert!(untested.is_empty(), "{untested:?}");
}
