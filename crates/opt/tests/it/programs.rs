//! LLVM judges the optimizer on the self-checking test programs.

use crate::support::{assert_llvm_accepts, at, files_in, llvm, translate};
use optbook_ir::text::print;
use optbook_opt::{Level, optimize};

/// LLVM accepts the IR after every step, and the result behaves as the unoptimized program does.
fn check(level: Level, every_step: bool) {
    for path in files_in("../runtime/tests/programs") {
        let name = path.to_str().unwrap();
        let mut module = translate(name, &std::fs::read_to_string(&path).unwrap());
        let original = print(&module);
        optimize(
            &mut module,
            &at(level),
            Some(&mut |step, module| {
                if step.changed && every_step {
                    assert_llvm_accepts(&print(module), &format!("{name} after {}", step.pass.name));
                }
            }),
        );
        // The IR passes arguments as x86-64 Linux does.
        if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
            let [expected, found] = [original, print(&module)].map(|text| llvm("lli-19", &["-O0"], &text));
            assert!(expected.status.code().is_some() && expected.stderr.is_empty(), "{name}: {expected:?}");
            assert_eq!(found, expected, "{name} at {level:?}");
        }
    }
}

#[test]
fn at_o1() {
    check(Level::O1, false);
}

#[test]
fn at_o3() {
    check(Level::O3, true);
}
