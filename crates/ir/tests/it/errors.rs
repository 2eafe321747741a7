//! What someone who writes IR by hand is told about each kind of mistake.

use optbook_ir::text::parse;

/// `body` starts on line 2, and `|` stands for a new line.
#[track_caller]
fn check(body: &str, line: u32, expected: &str) {
    let text = format!("define i32 @f(i32 %a, i1 %c) {{\n{}\n}}", body.replace('|', "\n"));
    let error = parse("test.ll".into(), &text).unwrap_err();
    assert_eq!((error.place.line, error.message.as_str()), (line, expected));
}

#[test]
fn names() {
    check("ret i32 %b", 2, "`%b` is never defined");
    check("%a = add i32 1, 2|ret i32 %a", 2, "`%a` is assigned twice");
    check("br label %gone", 2, "there is no block `%gone`");
    check("%r = call i32 @g()|ret i32 %r", 2, "`@g` is not declared");
    check("%r = plus i32 1, 2", 2, "there is no instruction `plus`");
}

#[test]
fn blocks_and_phis() {
    check("top:|%r = add i32 %a, 1|next:|ret i32 %r", 3, "block `%top` does not end in a terminator");
    check("top:|br label %top", 3, "no branch may lead to the entry block; start the loop in a block of its own");
    let diamond = "top:|br i1 %c, label %then, label %end|then:|%x = add i32 %a, 1|br label %end|end:";
    check(&format!("{diamond}|ret i32 %x"), 8, "a path reaches `%end` without passing the definition of `%x`");
    check(&format!("{diamond}|%r = phi i32 [ %x, %then ]|ret i32 %r"), 8, "this `phi` has no value for `%top`");
    check("%x = add i32 %y, 1|%y = add i32 %a, 1|ret i32 %x", 2, "`%y` is used before it is defined");
}

#[test]
fn types() {
    check("%r = add i64 %a, 1", 2, "`%a` has the type `i32`, but is used here as `i64`");
    check("%r = fadd i32 %a, %a|ret i32 %r", 2, "`fadd` works on floating-point numbers, not on `i32`");
    check("%r = sext i32 %a to i8|ret i32 0", 2, "`sext` cannot turn `i32` into `i8`");
    check("ret void", 2, "`@f` returns `i32`, not `void`");
    check("%r = add i8 300, 1", 2, "`300` is not a value of type `i8`");
    check("%r = load i32, i32* null", 2, "pointers have no element type since LLVM 15: write `ptr`");
}

#[test]
fn what_is_not_supported_is_named() {
    check("%p = alloca x86_fp80", 2, "the type `x86_fp80` is not supported");
    check("fence seq_cst", 2, "`fence` is not supported");
    let division = "%v = sdiv <4 x i32> splat (i32 6), splat (i32 3)|ret i32 0";
    check(division, 2, "this `sdiv` is not supported on vectors: SSE2 has no instruction for it");
    check(&format!("%p = alloca {}", "[1 x ".repeat(10_000)), 2, "this nests more than 100 levels deep");
}
