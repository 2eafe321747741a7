//! Random functions with far more live values than registers, run on the real processor beside clang's code for them.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::{compile, optimized};
use optbook_x86::{Options, Step};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

const FUNCTIONS: u64 = 60;
const TYPES: [(&str, u32); 4] = [("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64)];

struct Generator {
    random: fastrand::Rng,
    text: String,
    /// The current value of each variable. Its index modulo four gives its type.
    variables: Vec<String>,
    block: String,
    names: u32,
}

impl Generator {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, text: String) {
        writeln!(self.text, "  {text}").unwrap();
    }

    fn value(&mut self, text: String) -> String {
        let name = self.name();
        self.line(format!("%{name} = {text}"));
        format!("%{name}")
    }

    fn enter(&mut self, block: &str) {
        writeln!(self.text, "{block}:").unwrap();
        self.block = block.into();
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn variable(&mut self, kind: usize) -> String {
        self.variables[4 * self.random.usize(..self.variables.len() / 4) + kind].clone()
    }

    fn address(&mut self, ty: &str) -> String {
        let (index, length) = (self.variable(3), self.pick(&[1, 1, 3, 5]));
        let index = self.value(format!("and i64 {index}, 7"));
        self.value(format!("getelementptr [{length} x {ty}], ptr %memory, i64 {index}"))
    }

    fn operand(&mut self, kind: usize, depth: u32) -> String {
        let (ty, bits) = TYPES[kind];
        match self.random.u8(..10) {
            0 => self.pick(&[0, 1, -1, 3, 5, 8, 45, 127]).to_string(),
            1 => (self.random.i64(..) >> (64 - bits)).to_string(),
            2 => {
                let address = self.address(ty);
                self.value(format!("load {ty}, ptr {address}"))
            }
            3..6 if depth > 0 => self.expression(kind, depth - 1),
            _ => self.variable(kind),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.random.u8(..4) == 0 {
            let (op, a, b) = (self.pick(&["and", "or", "xor"]), self.condition(depth - 1), self.condition(depth - 1));
            return self.value(format!("{op} i1 {a}, {b}"));
        }
        let kind = self.random.usize(..4);
        let predicate = self.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
        let (a, b) = (self.operand(kind, depth), self.operand(kind, 0));
        self.value(format!("icmp {predicate} {} {a}, {b}", TYPES[kind].0))
    }

    fn expression(&mut self, kind: usize, depth: u32) -> String {
        let (ty, bits) = TYPES[kind];
        let (a, b) = (self.operand(kind, depth), self.operand(kind, depth));
        let text = match self.random.u8(..14) {
            0 | 1 => {
                let count =
                    if b.starts_with('%') { self.value(format!("and {ty} {b}, {}", bits - 1)) } else { "3".into() };
                format!("{} {ty} {a}, {count}", self.pick(&["shl", "lshr", "ashr"]))
            }
            2 => {
                let small = self.value(format!("and {ty} {b}, 63"));
                let divisor = self.value(format!("add {ty} {small}, 1"));
                format!("{} {ty} {a}, {divisor}", self.pick(&["sdiv", "udiv", "srem", "urem"]))
            }
            3 if self.random.u8(..4) == 0 => {
                let (negated, bound) = (self.value(format!("sub {ty} 0, {a}")), self.random.i8(-2..3));
                let (predicate, is_swapped) = (self.pick(&["slt", "sgt"]), self.random.bool());
                let (yes, no) = if is_swapped { (&a, &negated) } else { (&negated, &a) };
                format!(
                    "select i1 {}, {ty} {yes}, {ty} {no}",
                    self.value(format!("icmp {predicate} {ty} {a}, {bound}"))
                )
            }
            3 => format!("select i1 {}, {ty} {a}, {ty} {b}", self.condition(0)),
            4 => format!("{} i1 {} to {ty}", self.pick(&["zext", "sext"]), self.condition(depth)),
            5..8 => {
                let from = (kind + self.random.usize(1..4)) % 4;
                let cast = if from > kind { "trunc" } else { self.pick(&["zext", "sext"]) };
                format!("{cast} {} {} to {ty}", TYPES[from].0, self.operand(from, depth))
            }
            _ => format!("{} {ty} {a}, {b}", self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"])),
        };
        self.value(text)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.usize(1..7) {
            let target = self.random.usize(..self.variables.len());
            let ty = TYPES[target % 4].0;
            match self.random.u8(..14) {
                0 | 1 if depth > 0 => self.choice(depth - 1),
                2 | 3 if depth > 0 => self.repetition(depth - 1),
                4 => {
                    let (address, change) = (self.address(ty), self.operand(target % 4, 1));
                    let old = self.value(format!("load {ty}, ptr {address}"));
                    let new = self.value(format!("add {ty} {old}, {change}"));
                    self.line(format!("store {ty} {new}, ptr {address}"));
                }
                5 => {
                    let arguments: Vec<String> = (0..8).map(|_| format!("i64 {}", self.operand(3, 0))).collect();
                    self.variables[target | 3] = self.value(format!("call i64 @mix({})", arguments.join(", ")));
                }
                6 => {
                    let other = (target + 4) % self.variables.len();
                    self.variables.swap(target, other);
                }
                _ => self.variables[target] = self.expression(target % 4, 2),
            }
        }
    }

    /// An `if` or a `switch`, whose first arm is sometimes empty.
    fn choice(&mut self, depth: u32) {
        let (end, before) = (self.name(), self.variables.clone());
        let arms: Vec<String> = (0..self.pick(&[2, 2, 2, 4, 7])).map(|_| self.name()).collect();
        let branch = if arms.len() == 2 {
            format!("br i1 {}, label %{}, label %{}", self.condition(2), arms[0], arms[1])
        } else {
            let (kind, step, start) = (self.random.usize(..4), self.pick(&[1, 1, 2, 9]), self.pick(&[0, 2, -3]));
            let (ty, value) = (TYPES[kind].0, self.variable(kind));
            let value = self.value(format!("srem {ty} {value}, 20"));
            let case =
                |index: i32| format!("{ty} {}, label %{}", start + index * step, self.random.choice(&arms).unwrap());
            let cases: Vec<String> = (0..10).map(case).collect();
            format!("switch {ty} {value}, label %{} [ {} ]", arms[0], cases.join(" "))
        };
        self.line(branch);
        let mut ends = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            self.enter(arm);
            if index > 0 || self.random.bool() {
                self.statements(if arms.len() == 2 { depth } else { 0 });
            }
            self.line(format!("br label %{end}"));
            ends.push((self.block.clone(), std::mem::replace(&mut self.variables, before.clone())));
        }
        self.enter(&end);
        for index in (0..before.len()).filter(|&index| ends.iter().any(|(_, values)| values[index] != before[index])) {
            let inputs: Vec<String> =
                ends.iter().map(|(block, values)| format!("[ {}, %{block} ]", values[index])).collect();
            self.variables[index] = self.value(format!("phi {} {}", TYPES[index % 4].0, inputs.join(", ")));
        }
    }

    fn repetition(&mut self, depth: u32) {
        let (head, exit, from, before) = (self.name(), self.name(), self.block.clone(), self.variables.clone());
        self.line(format!("br label %{head}"));
        self.enter(&head);
        let start = self.text.len();
        let carried: Vec<usize> = (0..before.len()).filter(|_| self.random.bool()).collect();
        carried.iter().for_each(|&index| self.variables[index] = format!("%{head}.{index}"));
        self.statements(depth);
        let left = self.value(format!("add i32 %{head}.count, -1"));
        let goes_on = self.value(format!("icmp ne i32 {left}, 0"));
        self.line(format!("br i1 {goes_on}, label %{head}, label %{exit}"));
        let mut phis = format!("  %{head}.count = phi i32 [ 3, %{from} ], [ {left}, %{} ]\n", self.block);
        for index in carried {
            let (ty, first, next) = (TYPES[index % 4].0, &before[index], &self.variables[index]);
            writeln!(phis, "  %{head}.{index} = phi {ty} [ {first}, %{from} ], [ {next}, %{} ]", self.block).unwrap();
        }
        self.text.insert_str(start, &phis);
        self.enter(&exit);
    }
}

fn function(seed: u64) -> String {
    let random = fastrand::Rng::with_seed(seed);
    let mut generator =
        Generator { random, text: String::new(), variables: Vec::new(), block: String::new(), names: 0 };
    generator.enter("entry");
    for index in 0..4 * (1 + seed as usize % 7) {
        let address = generator.value(format!("getelementptr i8, ptr %memory, i64 {index}"));
        let value = generator.value(format!("load {}, ptr {address}, align 1", TYPES[index % 4].0));
        generator.variables.push(value);
    }
    (0..3).for_each(|_| generator.statements(3));
    for (index, value) in generator.variables.clone().into_iter().enumerate() {
        let address = generator.value(format!("getelementptr i64, ptr %memory, i64 {}", 8 + index));
        generator.line(format!("store {} {value}, ptr {address}", TYPES[index % 4].0));
    }
    format!("define void @f{seed}(ptr %memory) {{\n{}  ret void\n}}\n", generator.text)
}

/// Calls every function, and prints a line about the memory that each leaves.
fn harness() -> String {
    let calls: String = (0..FUNCTIONS).map(|seed| format!("void f{seed}(word *); run(f{seed}, {seed});\n")).collect();
    format!(
        "#include <stdio.h>
        typedef unsigned long word;
        word mix(word a, word b, word c, word d, word e, word f, word g, word h) {{
            return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;
        }}
        static void run(void (*function)(word *), int seed) {{
            word memory[40], sum = 0;
            for (int round = 1; round < 9; round++) {{
                for (int i = 0; i < 40; i++) memory[i] = (i + 40 * round) * 0x9e3779b97f4a7c15;
                function(memory);
                for (int i = 0; i < 40; i++) sum = sum * 31 + memory[i];
            }}
            printf(\"f%d %lx\\n\", seed, sum);
        }}
        int main(void) {{ {calls} }}"
    )
}

fn run(folder: &Path, name: &str, text: &str) -> String {
    std::fs::write(folder.join(name), text).unwrap();
    let arguments = ["-w", "-no-pie", "harness.c", name, "-o", "program"];
    let built = Command::new("clang-19").current_dir(folder).args(arguments).status().expect("clang-19 is installed");
    assert!(built.success());
    String::from_utf8(Command::new(folder.join("program")).output().unwrap().stdout).unwrap()
}

#[test]
fn random_functions_compute_what_clang_computes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("harness.c"), harness()).unwrap();
    let functions: String = (0..FUNCTIONS).map(function).collect();
    let ir = format!("declare i64 @mix(i64, i64, i64, i64, i64, i64, i64, i64)\n{functions}");
    let expected = run(folder.path(), "oracle.ll", &ir);
    assert_eq!(expected.lines().count() as u64, FUNCTIONS);
    for options in [
        Options { check: true, ..Options::default() },
        optimized(),
        Options { for_size: true, omit_frame_pointer: false, ..optimized() },
        Options { disabled: Step::ALL.map(|(step, _)| step).into(), ..optimized() },
    ] {
        let actual = run(folder.path(), "ours.s", &compile(&ir, &options).unwrap());
        let difference = expected.lines().find(|line| !actual.contains(line));
        assert_eq!(difference, None, "{options:?}");
    }
}
