//! The language of counts and claims.

use crate::{Book, SUM};

/// Written in assembly, so that the figures follow from the text and from no compiler's choices.
const COUNTDOWN: &str = r#"```asm trace id=down n=8 call="down(n)" declare="int down(int);"
.globl down
down:
    xorl %eax, %eax
.Lagain:
    addl %edi, %eax
    pushq %rax
    popq %rax
    decl %edi
    jne .Lagain
    ret
```
"#;

#[track_caller]
fn check(block: &str, cases: &[(&str, &str)]) {
    let lines = cases.iter().map(|(expression, _)| format!("\n<i>{{{{#count {expression}}}}}</i>\n"));
    let page = Book::new(&lines.fold(block.to_owned(), |text, line| text + &line)).page("en");
    let printed: Vec<&str> = page.split("<p><i>").skip(1).map(|rest| rest.split_once("</i>").unwrap().0).collect();
    assert_eq!(cases.iter().map(|case| case.0).zip(printed).collect::<Vec<_>>(), cases);
}

#[test]
fn figures_and_arithmetic() {
    check(
        COUNTDOWN,
        &[
            ("down.asm.instructions", "42"),
            ("down.asm.accesses", "17"),
            ("down.asm.result + 1", "37"),
            ("down.asm.instructions / down.n", "5.2"),
            ("round(down.asm.instructions / 9, 2)", "4.67"),
            ("percent(1 - down.asm.writes / down.asm.reads)", "11"),
            ("2 * 3 * -4 % 5", "-4"),
            ("formula(down.asm.instructions)", "5n + 2"),
            ("formula(down.asm.loop.reads)", "n"),
            ("slope(down.asm.accesses)", "2"),
            ("down.asm.at(3).result", "6"),
            ("down.asm.loop.length", "5"),
            ("down.asm.loop.iterations", "8"),
            ("down.asm.loops", "1"),
            ("down.asm.executed(\"push|pop\")", "16"),
            ("down.asm.count('j*')", "1"),
            ("down.asm.uses('xor') and not down.asm.loop.uses('xorl')", "true"),
            ("down.asm.contains('%edi,%eax') && !down.asm.calls", "true"),
            ("1 < down.asm.branches <= 7", "false"),
        ],
    );
}

#[test]
fn questions_about_the_optimizer() {
    check(
        SUM,
        &[
            ("sum.O0.frame and not sum.O2.frame", "true"),
            ("sum.O2.before('mem2reg').ir.count('alloca')", "4"),
            ("sum.O2.after('mem2reg').ir.count('phi')", "2"),
            ("sum.O2.after('mem2reg').writes < sum.O0.writes", "true"),
            ("sum.O0.line(2).writes", "1"),
            ("sum.O2.has('sum_array') and sum.O2.kept('sum_array')", "true"),
        ],
    );
}

#[test]
fn a_bad_expression_says_what_is_wrong() {
    let claims =
        ["down.asm", "down.O2.reads", "1 / 0", "formula(down.asm.result)", "down.asm.uses", "(1", &"(".repeat(9999)];
    let lesson = claims.iter().map(|claim| format!("{{{{#claim {claim}}}}}\n")).collect::<String>() + COUNTDOWN;
    Book::new(&lesson).fails_with(&[
        ("a.md:1", "found a run"),
        ("a.md:2", "unknown variant `O2`"),
        ("a.md:3", "divides by zero"),
        ("a.md:4", "no straight line"),
        ("a.md:5", "write `.uses` as"),
        ("a.md:6", "expected `)`"),
        ("a.md:7", "at most"),
    ]);
}
