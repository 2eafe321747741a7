//! The lesson format, and its errors.

use crate::{Book, SUM};

#[test]
fn all_errors_come_in_one_run_with_their_lines() {
    let lesson = "# A\n\
        ```c trace id=bad call=\"f()\"\n~ int hidden;\nint f(void) { return missing; }\n```\n\
        ```c trace id=odd veiw=player\n```\n\
        ```c trace id=crash call=\"f(0)\"\nint f(int *p) {\n  return *p;\n}\n```\n\
        ```c trace id=spin opt=O0 call=\"f()\" max-instructions=999\nvoid f(void) { for (;;); }\n```\n\
        ```c trace id=ok call=\"f()\"\nint f(void) { return 7; }\n```\n\
        {{#claim ok.O2.result == 8}}\n\
        {{#count nope.O2.reads}} {{#count bad.O2.reads}} {{#count odd.O2.reads}}\n\
        {{#count ok.O2.raeds}}\n\
        {{#cuont ok.O2.reads}}\n\
        {{#include gone.c}}\n\
        {{#count ok.O2.reads\n";
    Book::new(lesson).fails_with(&[
        ("a.md:4", "missing"),
        ("a.md:6", "did you mean `view`"),
        ("a.md:10", "did not finish"),
        ("a.md:14", "did not finish"),
        ("a.md:19", "false: 7 == 8"),
        ("a.md:20", "unknown block id `nope`"),
        ("a.md:21", "did you mean `reads`"),
        ("a.md:22", "did you mean `count`"),
        ("a.md:23", "gone.c"),
        ("a.md:24", "no closing"),
    ]);
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let book = Book::new(&format!("# A\n\n{SUM}\nIt runs\n{{{{#count sum.O0.instructions}}}} instructions.\n"));
    book.write("po/ko/a.po", "msgid \"the running total\"\nmsgstr \"누적 합계\"\n");
    let clean = book.page("ko");
    for name in ["book.toml", "src/SUMMARY.md", "src/a.md", "po/ko/a.po"] {
        book.write(name, &format!("\u{feff}{}", book.read(name).replace('\n', "\r\n")));
    }
    assert_eq!(book.page("ko"), clean);
    book.write("src/a.md", &book.read("src/a.md").replace("\r\n", "\r"));
    assert_eq!(book.page("ko"), clean);
}

#[test]
fn blocks_stay_inside_their_list_or_quote() {
    let nested = |margin: &str| SUM.lines().map(|line| format!("{margin}{line}\n")).collect::<String>();
    for (start, margin, end) in [("1. one\n", "   ", "</li>"), ("> one\n", "> ", "</blockquote>")] {
        let page =
            Book::new(&format!("{start}{}{margin}gives *{{{{#count sum.O2.result}}}}*\n", nested(margin))).page("en");
        let after = page.split_once("</figure>").unwrap().1;
        assert!(after.split_once(end).unwrap().0.contains("gives <em>8</em>"), "{after}");
    }
}

#[test]
fn an_include_takes_an_anchor_and_errors_point_into_its_file() {
    let book = Book::new("```c trace call=\"f()\"\n{{#include ../f.c:body}}\n```\n");
    book.write("f.c", "junk\n  // ANCHOR: body\n  int f(void) { return 1 }\n  // ANCHOR_END: body\njunk\n");
    book.fails_with(&[("f.c:3", ";")]);
    book.write("src/a.md", "```c\n{{#include ../f.c:other}}\n```\n");
    book.fails_with(&[("a.md:2", "no anchor")]);
    book.write("src/a.md", "{{#include a.md}}\n");
    book.fails_with(&[("a.md:1", "include itself")]);
}

#[test]
fn a_programs_output_stays_text() {
    let lesson = "```c trace id=p opt=O0 view=compare,player\n#include <stdio.h>\n\
        int main(void) { puts(\"<b>*x*{{#title y}}</script>\"); }\n```\n\nIt prints {{#count p.O0.stdout}}, `{{#count p}}`.\n";
    let page = Book::new(lesson).page("en");
    assert!(page.contains("It prints &lt;b&gt;*x*{{#title y}}&lt;/script&gt;, <code>{{#count p}}</code>."), "{page}");
    assert!(!page.contains("<b>*x*"));
}

#[test]
fn exactly_one_choice_must_be_right() {
    let options = "//| question=Q choice=\"a => sum.O2.reads > 0\" choice=\"b => sum.O0.reads > 0\"\nint sum_array";
    Book::new(&SUM.replacen("int sum_array", options, 1)).fails_with(&[("a.md:1", "exactly one")]);
}

#[test]
fn a_lesson_lists_its_exercises_in_order() {
    let book = Book::new("{{#exercises}}\n");
    for (name, lesson, order) in [("late", "a", 2), ("soon", "a", 1), ("other", "b", 1)] {
        let manifest = format!("lesson = '{lesson}'\ntitle = 'Do {name}'\nkind = 'budget'\norder = {order}\n");
        book.write(&format!("exercises/{name}/exercise.toml"), &manifest);
    }
    book.write("exercises/po/ko.po", "msgid \"Do late\"\nmsgstr \"나중\"\n");
    let page = book.page("ko");
    assert!(page.find("Do soon").unwrap() < page.find("나중").unwrap() && !page.contains("Do other"));
}

#[test]
fn no_mutation_of_a_lesson_panics() {
    let whole =
        format!("# 제목 {{#id}}\n\n> - a\\*\n{SUM}\n| {{{{#count round(sum.O0.loop.reads / sum.n, 2)}}}} |\n|-|\n");
    let seed: Vec<char> = whole.chars().collect();
    let (book, cache, mut random) = (Book::new(""), optbook_pages::Cache::default(), fastrand::Rng::with_seed(7));
    for _ in 0..200 {
        let mut text = seed.clone();
        for _ in 0..4 {
            let at = random.usize(..text.len());
            drop(text.splice(at..=at, random.choice(seed.iter().copied()).filter(|_| random.bool())));
        }
        let text: String = text.into_iter().collect();
        book.write("src/a.md", &text.replace("trace ", "trace max-instructions=9999 "));
        if let Err(errors) = optbook_pages::Site::load(book.root(), &[], &cache, &indicatif::ProgressBar::hidden()) {
            assert!(errors.0.iter().all(|error| error.place.is_known()), "{errors}");
        }
    }
}
