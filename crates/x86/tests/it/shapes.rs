//! The code that small functions must come out as.

use crate::{compile, optimized};

/// Compares the mnemonics of the optimized code with `expected`.
#[track_caller]
fn check(ir: &str, expected: &str) {
    let text = compile(ir, &optimized()).unwrap();
    let words = text.lines().filter_map(|line| line.split_whitespace().next());
    let mnemonics: Vec<&str> = words.filter(|word| !word.starts_with('.') && !word.ends_with(':')).collect();
    assert_eq!(mnemonics.join(" "), expected, "{text}");
}

#[test]
fn an_element_is_updated_in_one_instruction() {
    let ir = "define void @f(ptr %a, i64 %i, i32 %x) {
        %p = getelementptr i32, ptr %a, i64 %i
        %old = load i32, ptr %p
        %new = add i32 %old, %x
        store i32 %new, ptr %p
        ret void }";
    check(ir, "addl ret");
    check(&ir.replace("load i32", "load volatile i32"), "movl addl movl ret");
}

#[test]
fn a_load_does_not_move_past_a_store() {
    let ir = "define i32 @f(ptr %p, ptr %q, i32 %x) {
        %old = load i32, ptr %p
        store i32 0, ptr %q
        %sum = xor i32 %old, %x
        ret i32 %sum }";
    check(ir, "movl movl xorl ret");
}

#[test]
fn only_a_computed_int_is_zero_extended_for_free() {
    let ir = "define i64 @f(i32 %a, i32 %b) {
        %sum = add i32 %a, %b
        %wide = zext i32 %sum to i64
        ret i64 %wide }";
    check(ir, "leal ret");
    check("define i64 @f(i32 %a) { %wide = zext i32 %a to i64\n ret i64 %wide }", "movl ret");
}

#[test]
fn one_division_gives_quotient_and_remainder() {
    let ir = "define i32 @f(i32 %a, i32 %b) {
        %quotient = sdiv i32 %a, %b
        %remainder = srem i32 %a, %b
        %sum = add i32 %quotient, %remainder
        ret i32 %sum }";
    check(ir, "movl cltd idivl addl ret");
}

#[test]
fn members_of_an_element_share_its_scaled_index() {
    let ir = "define i32 @f(ptr %a, i64 %i) {
        %first = getelementptr [3 x i32], ptr %a, i64 %i
        %last = getelementptr i8, ptr %first, i64 8
        %x = load i32, ptr %first
        %z = load i32, ptr %last
        %sum = add i32 %x, %z
        ret i32 %sum }";
    check(ir, "leaq movl addl ret");
}

#[test]
fn an_absolute_value_needs_no_comparison() {
    let ir = "define i32 @f(i32 %x) {
        %negative = icmp slt i32 %x, 0
        %minus = sub i32 0, %x
        %result = select i1 %negative, i32 %minus, i32 %x
        ret i32 %result }";
    check(ir, "movl negl cmovs ret");
    check(&ir.replace("slt i32 %x, 0", "slt i32 %x, 5"), "movl negl cmpl cmovge ret");
}

#[test]
fn an_early_return_skips_the_prologue() {
    let ir = "declare void @g(ptr)
        define void @f(ptr %p) {
        entry:
          %null = icmp eq ptr %p, null
          br i1 %null, label %done, label %work
        work:
          call void @g(ptr %p)
          call void @g(ptr %p)
          br label %done
        done:
          ret void }";
    check(ir, "testq je pushq movq call movq call popq ret ret");
}

#[test]
fn a_huge_frame_is_refused() {
    let ir = "define void @f() {
        %a = alloca [2000000000 x i8]
        store volatile i8 0, ptr %a
        ret void }";
    assert!(compile(ir, &optimized()).unwrap_err().contains("`f` needs more than 1 GiB of stack"));
}
