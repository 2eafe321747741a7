//! Our objects must say what GNU as's say: the same bytes, references, symbols and unwind rules.

use crate::{assemble, parse};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind};
use optbook_asm::{PrintOptions, Syntax};
use std::path::Path;
use std::process::Command;

#[test]
fn hand_written_assembly() {
    check("by hand", include_str!("../data/by_hand.s"));
}

#[test]
fn every_operand_shape() {
    let mut text = String::new();
    let memories =
        ["(%rax)", "(%r13)", "-128(%rsp)", "128(%rbp,%r9,4)", "8(,%rcx,8)", "x+4(%rip)", "x(%rbx)", "%fs:40"];
    let sizes = [("b", "%al", "%sil"), ("w", "%ax", "%r9w"), ("l", "%eax", "%r10d"), ("q", "%rax", "%rbx")];
    for (suffix, first, second) in sizes {
        for place in memories.into_iter().chain([first, second]) {
            for mnemonic in ["add", "and", "cmp", "mov", "test", "sbb"] {
                for source in ["$0", "$-128", "$127", first, second] {
                    text += &format!("{mnemonic}{suffix} {source}, {place}\n");
                }
                let wide = match suffix {
                    "b" => "255",
                    "w" => "0x1234",
                    _ => "x+1",
                };
                text += &format!("{mnemonic}{suffix} ${wide}, {place}\n{mnemonic}{suffix} {place}, {second}\n");
            }
            for form in ["sal# $1,", "shr# $3,", "sar# %cl,", "rol#", "neg#", "inc#", "idiv#", "imul#"] {
                text += &format!("{} {place}\n", form.replace('#', suffix));
            }
        }
    }
    check("shapes", &text);
}

#[test]
fn jumps_at_the_edge_of_their_reach() {
    let mut text = String::new();
    for size in 115..135 {
        text += &format!("1: jne 2f\njmp 3f\n.skip {size}\n2: jl 1b\n.p2align 4,,10\n3: jmp 1b\n.p2align 3\n");
    }
    // Each of these grows only once the next has.
    for link in 0..60 {
        text += &format!("jmp .Lchain{}\n.Lchain{link}: .skip 125\n", link + 1);
    }
    text += ".skip 3\n.Lchain60:\n";
    for size in [1, 126, 127, 168, 169] {
        text += &format!(".p2align 8\n.skip {size}\nret\n");
    }
    check("jumps", &text);
}

#[test]
fn what_gcc_and_clang_emit() {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime");
    let compilers = [
        "gcc -O0 -fno-pie -g",
        "gcc -O2 -g1 -fpic -fcommon",
        "gcc -O3 -fno-pie -ffunction-sections",
        "clang-19 -O2 -g -fno-integrated-as",
    ];
    for source in
        ["tests/programs/arithmetic.c", "tests/programs/functions.c", "libc/stdio/format.c", "libc/math/pow.c"]
    {
        for compiler in compilers {
            let text = tool(&runtime, &format!("{compiler} -w -Iinclude -S -o - {source}"));
            check(&format!("{compiler} {source}"), &text);
        }
    }
}

/// Checks our object, and what becomes of our own printout in both syntaxes and both assemblers.
fn check(name: &str, text: &str) {
    let expected = describe(&gnu_as(text));
    let print = |syntax| optbook_asm::print(&parse(text), PrintOptions { syntax, lines: true });
    for (how, object) in [
        ("assembled", assemble(text).bytes),
        ("printed and assembled", assemble(&print(Syntax::Att)).bytes),
        ("printed for GNU as", gnu_as(&print(Syntax::Att))),
        ("printed in Intel syntax", gnu_as(&print(Syntax::Intel))),
    ] {
        let actual = describe(&object);
        for (actual, expected) in actual.iter().zip(&expected) {
            assert_eq!(actual, expected, "{name}, {how}");
        }
        assert_eq!(actual.len(), expected.len(), "{name}, {how}");
    }
}

fn tool(directory: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(directory).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn gnu_as(text: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.s"), text).unwrap();
    tool(directory.path(), "as a.s -o a.o");
    std::fs::read(directory.path().join("a.o")).unwrap()
}

/// What matters about an object, as lines that do not depend on the order of its tables.
fn describe(bytes: &[u8]) -> Vec<String> {
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(bytes).unwrap();
    let locate = |symbol: &object::read::elf::ElfSymbol64<_>, addend: i64| match symbol.section_index() {
        Some(section) => {
            format!("{}+{}", file.section_by_index(section).unwrap().name().unwrap(), symbol.address() as i64 + addend)
        }
        None => format!("{}+{}", symbol.name().unwrap(), symbol.address() as i64 + addend),
    };
    let mut lines = Vec::new();
    for section in file.sections() {
        let name = section.name().unwrap();
        let kind = match section.kind() {
            SectionKind::ReadOnlyString => SectionKind::ReadOnlyData,
            kind => kind,
        };
        let is_loaded = matches!(
            kind,
            SectionKind::Text | SectionKind::Data | SectionKind::ReadOnlyData | SectionKind::UninitializedData
        );
        if !(is_loaded || name.ends_with("_array")) || name == ".eh_frame" || section.size() == 0 {
            continue;
        }
        let rows = section.data().unwrap().chunks(16).enumerate();
        lines.extend(rows.map(|(row, bytes)| format!("{name} {:06x} {bytes:02x?}", 16 * row)));
        lines.push(format!("{name} is {kind:?}, {} bytes, aligned to {}", section.size(), section.align().max(1)));
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { panic!("{relocation:?}") };
            let target = locate(&file.symbol_by_index(symbol).unwrap(), relocation.addend());
            let object::RelocationFlags::Elf { r_type } = relocation.flags() else { panic!("{relocation:?}") };
            let kind = match r_type {
                object::elf::R_X86_64_PLT32 => object::elf::R_X86_64_PC32,
                object::elf::R_X86_64_GOTPCRELX | object::elf::R_X86_64_REX_GOTPCRELX => object::elf::R_X86_64_GOTPCREL,
                other => other,
            };
            lines.push(format!("{name} refers at {offset:06x} by type {} to {target}", kind.0));
        }
    }
    for symbol in
        file.symbols().filter(|symbol| !matches!(symbol.kind(), object::SymbolKind::File | object::SymbolKind::Section))
    {
        let name = symbol.name().unwrap();
        if !name.starts_with(".L") && name != "_GLOBAL_OFFSET_TABLE_" {
            let (place, size, flags) = (locate(&symbol, 0), symbol.size(), symbol.flags());
            lines.push(format!("symbol {name} at {place}, {size} bytes, {flags:?}"));
        }
    }
    lines.extend(unwind_rules(bytes));
    lines.sort();
    lines
}

/// Each function's rules, as readelf works them out.
fn unwind_rules(object: &[u8]) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.o"), object).unwrap();
    let table = tool(directory.path(), "readelf --debug-dump=frames-interp a.o");
    let functions = table.split("\n\n").filter_map(|record| record.split_once(" pc="));
    let changes = |rules: &str| rules.lines().skip(3).collect::<Vec<_>>().join("\n");
    functions.map(|(_, rules)| format!("unwind {:.34} {}", rules, changes(rules))).collect()
}
