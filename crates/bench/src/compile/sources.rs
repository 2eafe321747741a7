//! Large sources to compile.

use optbook_front::token::KEYWORDS;

const PROGRAMS: [&str; 8] = [
    include_str!("../../programs/avl_tree.c"),
    include_str!("../../programs/big_numbers.c"),
    include_str!("../../programs/bytecode.c"),
    include_str!("../../programs/life.c"),
    include_str!("../../programs/ray_tracer.c"),
    include_str!("../../programs/shortest_paths.c"),
    include_str!("../../programs/sudoku.c"),
    include_str!("../../programs/word_count.c"),
];

/// What the programs take from headers.
const SHARED_NAMES: [&str; 10] =
    ["SCALE", "next_random", "printf", "sqrt", "fabs", "NULL", "INT_MAX", "bool", "true", "false"];

/// At least `lines` lines: copies of the benchmark programs, each with names of its own.
pub fn ordinary_code(lines: usize) -> String {
    let mut text = String::from("#include <limits.h>\n#include <math.h>\n#include <stdbool.h>\n");
    text += include_str!("../../programs/common.h");
    for (copy, program) in PROGRAMS.iter().cycle().enumerate() {
        if text.lines().count() >= lines {
            break;
        }
        for line in program.split_inclusive('\n').filter(|line| !line.starts_with("#include")) {
            text += &rename(line, copy);
        }
    }
    text
}

/// Numbers every name that could be declared at file scope.
fn rename(line: &str, copy: usize) -> String {
    let ends_word = |character: char| !character.is_ascii_alphanumeric() && !matches!(character, '_' | '#');
    let renamed = line.split_inclusive(ends_word).map(|piece| {
        let word = piece.trim_end_matches(ends_word);
        let is_name = word.len() > 1 && word.starts_with(char::is_alphabetic);
        match is_name && !KEYWORDS.contains(&word) && !SHARED_NAMES.contains(&word) {
            true => format!("{word}_{copy}{}", &piece[word.len()..]),
            false => piece.to_owned(),
        }
    });
    renamed.collect()
}

/// One function of `statements` branching statements over a dozen variables and an array.
pub fn branching_function(statements: usize) -> String {
    const VARIABLES: usize = 12;
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("int report(int);\n\nint branches(int *data) {\n");
    text.extend((0..VARIABLES).map(|index| format!("    int v{index} = data[{index}];\n")));
    for _ in 0..statements {
        let [a, b, c] = [(); 3].map(|()| format!("v{}", random.usize(..VARIABLES)));
        let n = random.usize(1..64);
        text += &match random.usize(..5) {
            0 => format!("    if ({a} > data[{n}]) {b} += {c} * {n}; else {c} ^= {b} + {n};\n"),
            1 => format!("    if ({a} & {n}) data[{n}] = {b} - {c};\n"),
            2 => format!("    if ({a} < {b} && {c} != {n}) {a} = report({b});\n"),
            3 => format!("    {a} += {b} > {n} ? data[{c} & 63] : {n};\n"),
            _ => format!("    if ({a} == data[{n}]) {b} -= {c} >> 2; else if ({b} < {n}) {a}++;\n"),
        };
    }
    let all: Vec<String> = (0..VARIABLES).map(|index| format!("v{index}")).collect();
    text + &format!("    return {};\n}}\n", all.join(" + "))
}
