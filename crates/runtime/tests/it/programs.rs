//! The programs in `tests/programs` check themselves. gcc shows that their checks are right.

use crate::native::{link, run_executable, run_with_gcc};
use optbook_compiler::File;
use std::process::{Output, Stdio};

fn assert_all_pass(run: impl Fn(&str) -> Output) {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path().to_string_lossy().into_owned());
    let results: Vec<_> = paths.filter(|path| path.ends_with(".c")).map(|path| (run(&path), path)).collect();
    assert!(!results.is_empty());
    let failures = results.iter().filter(|(output, _)| !output.status.success());
    let report: String = failures
        .map(|(output, path)| format!("{path}: {}\n{}", output.status, String::from_utf8_lossy(&output.stdout)))
        .collect();
    assert!(report.is_empty(), "{report}");
}

#[test]
fn they_pass_under_gcc() {
    assert_all_pass(|path| run_with_gcc(path, Stdio::null()));
}

macro_rules! levels {
    ($($name:ident $flag:literal,)*) => {$(
        #[test]
        fn $name() {
            assert_all_pass(|path| run_executable(&link(&File::read(path).unwrap(), &[$flag]), Stdio::null()));
        }
    )*};
}

levels! {
    they_pass_at_o0 "-O0",
    they_pass_at_o1 "-O1",
    they_pass_at_o2 "-O2",
    they_pass_at_o3 "-O3",
    they_pass_at_og "-Og",
    they_pass_at_os "-Os",
}
