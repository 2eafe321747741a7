use crate::*;

const FEATURES: [&str; 3] = [
    START,
    r#"
    extern int shared, absent __attribute__((weak)), __start_numbers[], __stop_numbers[];
    int tentative[2], chosen(void), from_other(int), order;
    void absent_function(void) __attribute__((weak));
    __attribute__((weak)) int chosen(void) { return 1; }
    __attribute__((section("numbers"), used)) static int one = 1;
    __attribute__((constructor)) static void last(void) { order = order * 10 + 2; }
    static int twice(int n) { return 2 * n; }
    int (*volatile pointer)(int) = twice;
    _Alignas(8192) char aligned[3] = "ab";
    char *volatile greeting = "hello, world", *volatile where = aligned;
    int main(void) {
        if (absent_function) absent_function();
        tentative[1] = 5;
        if (&absent || chosen() != 2) return 1;
        if (shared != 7 || from_other(3) != 'w' + 5) return 2;
        if (__stop_numbers - __start_numbers != 2 || __start_numbers[0] + __start_numbers[1] != 3) return 3;
        if (order != 12 || pointer(4) != 8 || greeting[7] != 'w' || (long)where % 8192) return 4;
        return 42;
    }"#,
    r#"
    int shared = 7, tentative[100];
    extern int order;
    int chosen(void) { return 2; }
    __attribute__((section("numbers"), used)) static int two = 2;
    __attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }
    static int twice(int n) { return tentative[n / 2]; }
    char *volatile tail = "world";
    int from_other(int n) {
        tentative[99] = 1;
        switch (n) {
        case 0: return shared; case 1: return order * 3; case 2: return tail[2];
        case 3: return tail[0] + twice(n); case 4: return shared / order; case 5: return 9;
        }
        return 0;
    }"#,
];

#[test]
fn objects_of_gcc_and_clang_run() {
    for compiler in [
        "gcc -O0 -fno-pie",
        "gcc -O2 -g -fpie -fcommon -ffunction-sections -fdata-sections",
        "gcc -O2 -fpic -fno-plt -mindirect-branch=thunk",
        "clang-19 -O2 -fno-pie -g",
        "clang-19 -O1 -fpic -ffunction-sections",
    ] {
        let files = compile(&format!("{compiler} -fcommon"), &FEATURES);
        assert_eq!(exit_status(&link(&files, &Options::default())), Some(42), "{compiler}");
        assert_eq!(exit_status(&link(&files, &collecting())), Some(42), "{compiler}, collecting");
    }
}

#[test]
fn binutils_and_llvm_accept_the_executable() {
    let unused =
        "int unused_a(int n) { return n + 1; } int unused_b(int n) { return n * 3; } int f(void) { return 0; }";
    let files = compile(
        "gcc -O1 -gdwarf-4 -ffunction-sections",
        &[START, "int f(void); int main(void) { return f(); }", unused],
    );
    let directory = directory_with(&[("program".into(), link(&files, &collecting()).executable)]);
    assert!(!tool(directory.path(), "readelf --all --wide --debug-dump=frames program").contains("readelf:"));
    assert_eq!(tool(directory.path(), "readelf --debug-dump=frames program").matches("FDE").count(), 3);
    assert_eq!(tool(directory.path(), "nm -j program"), "_start\nf\nmain\n");
    tool(directory.path(), "llvm-dwarfdump-19 --verify program");
}

const MEMBERS: [&str; 5] = [
    START,
    "int outer(void), optional(void) __attribute__((weak)); int main(void) { return optional ? 1 : outer(); }",
    "__attribute__((weak)) int inner(void) { return 20; } int spare(void) { return 0; }",
    "int inner(void); int outer(void) { return inner() + 1; }",
    "int optional(void) { return 0; }",
];

#[test]
fn archives_give_only_the_members_that_are_needed() {
    let files = compile("gcc -ffunction-sections", &MEMBERS);
    let members = [&files[..1], &files[2..]].concat();
    let ours = optbook_link::archive(&inputs(&members)).unwrap();
    let directory = directory_with(&[&files[..], &[("ours.a".into(), ours.clone())]].concat());
    tool(directory.path(), "ar rcs theirs.a 0.o 2.o 3.o 4.o");
    tool(directory.path(), "ld 1.o ours.a -u _start");

    for archive in [ours, std::fs::read(directory.path().join("theirs.a")).unwrap()] {
        let given = [Input::new("lib.a", &archive), Input::new("1.o", &files[1].1)];
        assert_eq!(exit_status(&optbook_link::link(&given, &Options::default()).unwrap()), Some(21));

        let participants = optbook_link::resolve(&given, &Options::default()).unwrap();
        let names: Vec<&str> = participants.iter().map(|participant| participant.name.as_str()).collect();
        assert_eq!(names, ["1.o", "lib.a(0.o)", "lib.a(3.o)", "lib.a(2.o)"]);
        assert_eq!(participants[2].prevailing, ["outer"]);
        assert_eq!(participants[2].imported, ["inner"]);

        let map = optbook_link::link(&[Input::runtime("lib.a", &archive), given[1]], &Options::default()).unwrap().map;
        assert_eq!((map.find("spare").unwrap().address, map.removed.len()), (None, 0));
    }
}

#[test]
fn a_later_link_can_build_on_an_earlier_one() {
    let files = compile("gcc -fno-pie", &["extern int earlier; int *pointer = &earlier;"]);
    let options =
        Options { entry: None, base: 0x80_0000, predefined: vec![("earlier".into(), 0x40_1234)], ..Options::default() };
    let Linked { executable, map } = link(&files, &options);
    let offset = map.find("pointer").unwrap().address.unwrap() - options.base;
    assert_eq!(executable[offset as usize..][..8], 0x40_1234u64.to_le_bytes());
}

#[test]
fn ordered_symbols_come_first() {
    let files =
        compile("gcc -ffunction-sections", &[START, "static void a(void) {} void b(void) {} int main(void) { a(); }"]);
    let map = link(&files, &Options { order: vec!["main".into(), "a".into()], ..Options::default() }).map;
    assert!(["main", "a", "_start", "b"].map(|name| map.find(name).unwrap().address).is_sorted());
}
