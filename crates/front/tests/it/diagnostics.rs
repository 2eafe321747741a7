//! What a user reads about a wrong program.

use crate::support::{analyze, messages, preprocessed};

macro_rules! snapshots {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let input = preprocessed(include_str!(concat!("diagnostics/", stringify!($name), ".c")));
            let diagnostics = optbook_front::analyze(&input).diagnostics;
            let rendered: Vec<_> = diagnostics.iter().map(|it| it.render(&input.sources, false)).collect();
            insta::assert_snapshot!(rendered.join("\n"));
        }
    )*};
}

snapshots!(syntax, names, types, warnings);

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let cases = [
        ("long double f(long double x) { return x * 2; }", "`long double`"),
        ("double d = 1.0L;", "`long double`"),
        ("double _Complex z;", "`_Complex`"),
        ("_Atomic int n;", "`_Atomic`"),
        ("int *_Atomic p;", "`_Atomic`"),
        ("_Thread_local int n;", "`_Thread_local`"),
        ("int n; int f(void) { return __sync_fetch_and_add(&n, 1); }", "atomic"),
        ("unsigned __int128 n;", "`__int128`"),
        ("void f(void) { asm(\"nop\"); }", "inline assembly"),
        ("void f(int x) { asm volatile(\"\" : \"+r\"(x)); }", "inline assembly"),
        ("asm(\".text\");", "inline assembly"),
        ("typedef int v4 __attribute__((vector_size(16)));", "`vector_size`"),
        ("__m128i v;", "vector intrinsics"),
        ("int f(void *buffer) { return setjmp(buffer); }", "`setjmp`"),
        ("int f(void) { int g(void) { return 1; } return g(); }", "nested functions"),
        ("void f(int n) { struct { int a[n]; } s; }", "variable-length arrays in members"),
        ("__attribute__((naked)) void f(void) {}", "`naked`"),
        ("constexpr int n = 1;", "`constexpr`"),
        ("void *f(void) { return __builtin_return_address(0); }", "`__builtin_return_address`"),
    ];
    for (text, name) in cases {
        let first = messages(text).into_iter().next().expect(text);
        assert!(first.contains(name) && first.contains("not supported"), "{text}: {first}");
    }
}

#[test]
fn an_unavailable_name_says_why_where_it_is_used() {
    let declared = "int old(void) __attribute__((unavailable(\"it is gone\")));";
    assert_eq!(messages(declared), [""; 0]);
    assert_eq!(messages(&format!("{declared} int f(void) {{ return old(); }}")), ["`old` is unavailable: it is gone"]);
}

#[test]
fn sound_code_gets_no_warning() {
    let functions = [
        "int f(int n) { for (;;) if (n--) return 1; }",
        "int f(int n) { switch (n) { case 1: return 2; default: return 3; } }",
        "int f(int n) { if (n) return 1; else __builtin_unreachable(); }",
        "_Noreturn void die(void); int f(int n) { if (n) return 1; do { die(); } while (0); }",
        "int f(int n) { again: if (n--) goto again; return 0; }",
        "int main(void) {}",
        "void set(int *); int f(void) { int x; set(&x); return x; }",
        "int f(void) { int x; (void)x; return sizeof x; }",
        "int f(int *a) { int last, sum = 0; for (int i = 0; i < 9; i++) { if (i) sum += last; last = a[i]; } return sum; }",
        "int f(void) { int x; goto set; get: return x; set: x = 1; goto get; }",
        "int f(void) { int i, x; for (i = 0; i < 3; i += x) x = 1; return i; }",
        "int printf(const char *, ...); void f(float x, char c) { printf(\"%*.2f%% %c %zu\", 3, x, c, sizeof c); }",
        "int scanf(const char *, ...); void f(char *s, double *d) { scanf(\"%9[^]%] %*d %lf\", s, d); }",
    ];
    for text in functions {
        assert_eq!(messages(text), [""; 0], "{text}");
    }
}

#[test]
fn habits_from_other_languages_get_one_error_and_a_way_out() {
    let cases = [
        ("unsinged int n;", "did you mean `unsigned`?"),
        ("int f(int a, b);", "each parameter needs its own"),
        ("int f(void); { return 1; }", "no `;` before it"),
        ("int[] a;", "go after the name"),
        ("void f(int &n);", "no references"),
        ("void f(int *a) { a = {1, 2}; }", "only initialize a new variable"),
    ];
    for (text, advice) in cases {
        let diagnostics = analyze(text).diagnostics;
        let said: Vec<_> = diagnostics.iter().map(|it| format!("{} {}", it.message, it.help.concat())).collect();
        assert!(said.len() == 1 && said[0].contains(advice), "{text}: {said:?}");
    }
}
