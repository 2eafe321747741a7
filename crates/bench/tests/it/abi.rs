//! Calls between our objects and gcc's, with generated signatures.
//!
//! The caller passes known values and checks the result. The callee checks its arguments and returns a known value.

use fastrand::Rng;
use optbook_bench::gcc::Gcc;
use optbook_bench::host::{self, Behaviour};
use optbook_bench::ours;
use optbook_compiler::File;

const FUNCTIONS: usize = 120;
const RECORDS: usize = 60;

/// Those that the default argument promotions leave alone come first.
const SCALARS: [&str; 14] = [
    "int",
    "unsigned",
    "long",
    "unsigned long long",
    "double",
    "double",
    "char *",
    "float",
    "float",
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
];
const UNPROMOTED: usize = 7;

#[derive(Clone)]
struct Type {
    name: String,
    /// The path and type of each scalar inside it, such as `.m1[2]`. A union has those of its first member.
    leaves: Vec<(String, &'static str)>,
}

fn scalar(name: &'static str) -> Type {
    Type { name: name.to_owned(), leaves: vec![(String::new(), name)] }
}

/// A new struct or union, and its definition.
fn record(random: &mut Rng, earlier: &[Type]) -> (Type, String) {
    let keyword = if random.usize(..5) == 0 { "union" } else { "struct" };
    let (mut members, mut leaves) = (String::new(), Vec::new());
    for index in 0..random.usize(1..=4) {
        let nested = random.choice(earlier).filter(|inner| inner.leaves.len() < 4 && random.usize(..5) == 0);
        let member = nested.cloned().unwrap_or_else(|| scalar(SCALARS[random.usize(..SCALARS.len())]));
        let (suffix, subscripts) = match random.usize(..8) {
            0 => ("[3]", vec!["[0]", "[1]", "[2]"]),
            1 => ("[2]", vec!["[0]", "[1]"]),
            2..=4 if member.name == "unsigned" || member.name == "int" => (" : 9", vec![""]),
            _ => ("", vec![""]),
        };
        members += &format!(" {} m{index}{suffix};", member.name);
        for subscript in subscripts.into_iter().filter(|_| keyword == "struct" || index == 0) {
            let narrowed = |name| if suffix.contains(':') { "unsigned char" } else { name };
            leaves.extend(
                member.leaves.iter().map(|(path, name)| (format!(".m{index}{subscript}{path}"), narrowed(*name))),
            );
        }
    }
    let attribute = match random.usize(..12) {
        0 => "__attribute__((packed))",
        1 => "__attribute__((aligned(16)))",
        _ => "",
    };
    let name = format!("{keyword} r{}", earlier.len());
    let definition = format!("{name} {{{members} }} {attribute};\n");
    (Type { name, leaves }, definition)
}

/// The statements that declare and fill a variable, and those that check it.
fn value(random: &mut Rng, ty: &Type, variable: &str) -> (String, String) {
    let (mut fill, mut check) = (format!("    {} {variable};\n", ty.name), String::new());
    for (path, name) in &ty.leaves {
        let constant = match *name {
            "float" | "double" => format!("{}.25", random.i16(..)),
            "_Bool" => random.u8(..2).to_string(),
            _ => format!("({name}){:#x}", random.u64(..)),
        };
        fill += &format!("    {variable}{path} = {constant};\n");
        check += &format!("    if ({variable}{path} != {constant}) printf(\"%s: {variable}{path}\\n\", __func__);\n");
    }
    (fill, check)
}

/// The caller's file and the callee's.
fn generate(random: &mut Rng) -> [String; 2] {
    let mut shared = String::from("#include <stdarg.h>\n#include <stdio.h>\n");
    let mut records = Vec::new();
    for _ in 0..RECORDS {
        let (ty, definition) = record(random, &records);
        shared += &definition;
        records.push(ty);
    }
    let pick = |random: &mut Rng, scalars: usize| match random.usize(..5) {
        0 | 1 => records[random.usize(..RECORDS)].clone(),
        _ => scalar(SCALARS[random.usize(..scalars)]),
    };
    let (mut caller, mut callee, mut main) = (String::new(), String::new(), String::new());
    for function in 0..FUNCTIONS {
        let count = random.usize(..18);
        let fixed = if count > 1 && random.usize(..3) == 0 { random.usize(1..count) } else { count };
        let (mut parameters, mut arguments, mut fills, mut checks) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..count {
            // C also forbids a promoted type just before the `...`.
            let ty = pick(random, if fixed < count && index + 1 >= fixed { UNPROMOTED } else { SCALARS.len() });
            let (fill, check) = value(random, &ty, &format!("a{index}"));
            if index < fixed {
                parameters.push(format!("{} a{index}", ty.name));
            } else {
                if index == fixed {
                    parameters.push("...".to_owned());
                    checks += &format!("    va_list rest;\n    va_start(rest, a{});\n", fixed - 1);
                }
                checks += &format!("    {0} a{index} = va_arg(rest, {0});\n", ty.name);
            }
            arguments.push(format!("a{index}"));
            fills += &fill;
            checks += &check;
        }
        let result = pick(random, SCALARS.len());
        let (fill_result, check_result) = value(random, &result, "result");
        let signature = format!("{} f{function}({})", result.name, parameters.join(", "));
        let call = format!("    {} result = f{function}({});\n", result.name, arguments.join(", "));
        callee += &format!("{signature} {{\n{checks}{fill_result}    return result;\n}}\n");
        caller += &format!("{signature};\nvoid call{function}(void) {{\n{fills}{call}{check_result}}}\n");
        main += &format!("    call{function}();\n");
    }
    [format!("{shared}{caller}int main(void) {{\n{main}    puts(\"done\");\n}}\n"), shared + &callee]
}

#[test]
fn our_objects_and_gccs_call_each_other() {
    let gcc = Gcc::new(None).unwrap();
    for (seed, gcc_level) in [(1, "-O0"), (2, "-O1"), (3, "-O0")] {
        let folder = tempfile::tempdir().unwrap().keep();
        let paths = ["caller.c", "callee.c"].map(|name| folder.join(name));
        for (path, text) in paths.iter().zip(generate(&mut Rng::with_seed(seed))) {
            std::fs::write(path, text).unwrap();
        }
        let objects = gcc.objects(&paths, &[gcc_level.to_owned()]).unwrap();
        for (our_side, level) in [(0, "-O0"), (1, "-O0"), (0, "-O2"), (1, "-O2")] {
            let source = File::read(paths[our_side].to_str().unwrap()).unwrap();
            let context = format!("with our {} at {level}", source.name);
            let built = ours::build(&[source, objects[1 - our_side].clone()], &[level.to_owned()]).expect(&context);
            assert_eq!(host::run(&built.executable, 10).unwrap(), Behaviour::success("done\n"), "{context}");
        }
        // After a failure the sources stay, to be looked at.
        std::fs::remove_dir_all(folder).unwrap();
    }
}
