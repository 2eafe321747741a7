//! What is left in an executable, and where, as nm shows it.

use crate::Project;

fn address(symbols: &str, name: &str) -> Option<u64> {
    let line = symbols.lines().find(|line| line.split(' ').next_back() == Some(name))?;
    u64::from_str_radix(line.split(' ').next()?, 16).ok()
}

#[test]
fn link_time_optimization_drops_the_callee_and_a_third_of_the_instructions() {
    let library = "int add(int a, int b) { return a + b; } int unused(int x) { return 7 * x; }";
    let main = "int add(int, int), numbers[1000];
        int main(void) { int t = numbers[0]++; for (int i = 1; i < 1000; i++) t = add(t, numbers[i]); return t; }";
    let project = Project::new(&[("library.c", library), ("main.c", main)]);
    let [plain, linked] = ["", "-flto"].map(|flag| {
        project.output(&format!("optbook cc -O2 {flag} library.c main.c -o program"));
        let symbols = project.output("nm program");
        assert_eq!(["add", "unused"].map(|name| address(&symbols, name).is_some()), [flag.is_empty(); 2]);
        let report: serde_json::Value = serde_json::from_str(&project.output("optbook run program --json")).unwrap();
        report["counts"]["instructions"].as_u64().unwrap()
    });
    assert!(3 * linked <= 2 * plain, "{linked} against {plain}");
}

#[test]
fn a_profile_gathers_scattered_hot_functions() {
    const PAGE: u64 = 4096;
    let cold = "port *= x; port /= x;".repeat(200);
    let pair = |k| {
        format!("__attribute__((noinline)) int hot{k}(int x) {{ return x ^ {k}; }} void cold{k}(int x) {{ {cold} }}\n")
    };
    let source = format!(
        "volatile int port; {} int main(void) {{ for (int i = 0; i < 100; i++) port = hot1(hot2(hot3(hot4(i)))); }}",
        (1..=4).map(pair).collect::<String>()
    );
    let project = Project::new(&[("main.c", &source)]);
    project.output("optbook run -O2 main.c --profile-out main.profile");
    let [scattered, gathered] = ["", "-fprofile-use=main.profile"].map(|flag| {
        project.output(&format!("optbook cc -O2 {flag} main.c -o program"));
        let symbols = project.output("nm program");
        let starts = (1..=4).map(|k| address(&symbols, &format!("hot{k}")).unwrap());
        starts.clone().max().unwrap() - starts.min().unwrap()
    });
    assert!(scattered > 3 * PAGE && gathered < 256, "{scattered} bytes, then {gathered}");
}
