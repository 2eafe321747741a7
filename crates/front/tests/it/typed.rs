//! Promises of the typed tree that running a program cannot show.

use crate::support::analyze;
use optbook_front::typed::{Builtin, Definition, ExprKind, Global, Linkage, Unit};

fn unit(text: &str) -> Unit {
    let analysis = analyze(text);
    assert_eq!(analysis.diagnostics, []);
    analysis.unit.unwrap()
}

fn global<'a>(unit: &'a Unit, name: &str) -> &'a Global {
    unit.globals.values().find(|global| global.name == Some(name.into())).unwrap()
}

#[test]
fn inline_decides_whether_a_function_gets_a_symbol() {
    let linkage = |text: &str| global(&unit(text), "f").linkage;
    assert_eq!(linkage("inline void f(void) {}"), Linkage::InlineOnly);
    assert_eq!(linkage("inline void f(void) {} void f(void);"), Linkage::External);
    assert_eq!(linkage("extern inline void f(void) {}"), Linkage::External);
    assert_eq!(linkage("static inline void f(void) {}"), Linkage::Internal);
    assert_eq!(linkage("__attribute__((gnu_inline)) inline void f(void) {}"), Linkage::External);
    assert_eq!(linkage("__attribute__((gnu_inline)) extern inline void f(void) {}"), Linkage::InlineOnly);
}

#[test]
fn trailing_zeros_take_no_memory() {
    let unit = unit("int table[1 << 28] = {0, 7, [100000] = 0};");
    let Some(Definition::Data(data)) = &global(&unit, "table").definition else { panic!("no data") };
    assert_eq!((data.size, &data.bytes[..]), (1 << 30, &[0, 0, 0, 0, 7][..]));
}

#[test]
fn an_operand_that_is_not_evaluated_leaves_nothing_behind() {
    let unit = unit("int f(int *, char *), n; typeof(f((int[]){n, n + 1}, \"text\")) x; int y = sizeof(({ n; }));");
    assert!(unit.globals.values().all(|global| !global.is_referenced));
    assert_eq!(unit.globals.values().filter(|global| global.definition.is_some()).count(), 3);
}

#[test]
fn constant_p_is_left_to_the_optimizer_only_when_it_could_tell() {
    let is_left = |argument: &str| {
        let unit = unit(&format!("int f(int n) {{ return __builtin_constant_p({argument}); }}"));
        unit.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Builtin(Builtin::ConstantP, _)))
    };
    assert!(is_left("n + 1") && !is_left("2 * 3") && !is_left("n++"));
}

#[test]
fn the_spellings_of_c23_are_understood() {
    unit(
        "enum small : unsigned char { ONE = 1 };
        static_assert(sizeof(enum small) == 1 && alignof(long) == 8 && 1'000 == 0b11'1110'1000);
        alignas(16) bool flag = true;
        const int fixed = false;
        typeof_unqual(fixed) changing;
        [[gnu::noinline]] int *f(void) { changing++; return nullptr; }",
    );
}

#[test]
fn an_expression_covers_its_text() {
    let unit = unit("#define TWICE(x) 2 * x\nint f(int *a, int i) { return (a[i] + 1) * TWICE(i); }");
    let index = unit.exprs.values().find(|expr| matches!(expr.kind, ExprKind::Index { .. })).unwrap();
    assert_eq!((index.place.line, index.place.column, index.place.length), (2, 32, 4));
    assert!(unit.exprs.values().all(|expr| expr.place.line == 2));
}
