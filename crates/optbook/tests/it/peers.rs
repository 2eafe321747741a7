//! gcc's and clang's code, counted by the same rules.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::support::{SMALL_CALL, SUM, assert_has, counts, folder};

#[test]
fn gccs_array_sum_has_the_books_figures() {
    let report = folder(&[("sum.c", SUM)]).json(&format!("run -O0 sum.c --compiler gcc {SMALL_CALL}"));
    assert_eq!(counts(&report), [11 * 3 + 13, 7 * 3 + 5, 2 * 3 + 5]);
}

#[test]
fn their_code_is_called_traced_and_stopped_like_ours() {
    let folder = folder(&[("sum.c", SUM)]);
    for compiler in ["gcc", "clang-19"] {
        for flags in ["-O0", "-O3", "-O2 -flto"] {
            assert_eq!(folder.json(&format!("run {flags} sum.c --compiler {compiler} {SMALL_CALL}"))["result"], "8");
        }
        assert_has(
            &folder.ok(&format!("trace sum.c --compiler {compiler} {SMALL_CALL}")),
            &["sum.c:4", "total += arr[i];"],
        );
        crate::stops::check(&format!("-O0 --compiler {compiler}"), "return *p;", "null pointer");
    }
    assert_has(&folder.error(&format!("run sum.c --compiler no-such-cc {SMALL_CALL}")), &["no-such-cc"]);
}
