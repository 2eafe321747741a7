use crate::*;
use optbook_link::Reason;

const SOURCES: [&str; 3] = [
    START,
    r#"
    int helper(int), dead_elsewhere(void), missing(void);
    extern int __start_listed[];
    int live_data = 1, dead_data = 2, dead_zeros[9];
    const char dead_table[] = "abc";
    __attribute__((section("listed"))) int entry = 3;
    __attribute__((section("unlisted"))) int stray = 4;
    __attribute__((retain, used)) static void retained(void) {}
    __attribute__((constructor)) static void constructor(void) { live_data++; }
    int ping(int);
    int pong(int n) { return n ? ping(n - 1) : missing(); }
    int ping(int n) { return pong(n) + dead_elsewhere() + dead_data; }
    __attribute__((weak)) int helper(int n) { return 0; }
    int main(void) { return helper(live_data) + __start_listed[0]; }"#,
    r#"
    static volatile int counter;
    __attribute__((noinline)) static int leaf(int n) { return n + counter; }
    int helper(int n) { return leaf(n) + 1; }
    int dead_elsewhere(void) { return "a dead string"[counter]; }"#,
];

#[test]
fn drops_the_sections_that_gnu_ld_drops() {
    for compiler in ["gcc -O0", "gcc -O2 -fno-pie", "clang-19 -O2"] {
        let files = compile(&format!("{compiler} -ffunction-sections -fdata-sections"), &SOURCES);
        let printed = tool(directory_with(&files).path(), "ld --gc-sections --print-gc-sections 0.o 1.o 2.o");
        let theirs: Vec<&str> = printed.lines().filter_map(|line| line.strip_prefix("ld: ")).collect();
        let linked = link(&files, &collecting());
        let ours: Vec<String> = linked.map.removed.iter().map(ToString::to_string).collect();
        assert!(ours.len() >= 7);
        assert_eq!(ours, theirs, "{compiler}");
        assert_eq!(exit_status(&linked), Some(6));
    }
}

#[test]
fn the_map_says_why_each_symbol_is_kept() {
    let map = link(&compile("gcc -ffunction-sections -fdata-sections", &SOURCES), &collecting()).map;
    let chain = |name| map.chain(map.find(name).unwrap()).map(|symbol| symbol.name.as_str()).collect::<Vec<_>>();
    assert_eq!(chain("counter"), ["counter", "leaf", "helper", "main", "_start"]);
    assert_eq!(chain("entry"), ["entry", "main", "_start"]);
    assert_eq!(map.find("constructor").unwrap().reason, Reason::Root);
    let ping = map.find("ping").unwrap();
    assert_eq!((ping.reason, ping.address, ping.input), (Reason::Dropped, None, 1));
}

#[test]
fn one_section_is_kept_whole() {
    let files = compile("gcc", &[START, "int spare(void) { return 1; } int main(void) {}", "int apart;"]);
    let map = link(&files, &Options::default()).map;
    let Reason::SharesSectionWith(other) = map.find("spare").unwrap().reason else { panic!("{map:?}") };
    assert_eq!(map.symbols[other].name, "main");
    assert_eq!(map.find("apart").unwrap().reason, Reason::Unused);
    assert!(link(&files, &Options { roots: vec!["apart".into()], ..collecting() }).map.removed.is_empty());
}
