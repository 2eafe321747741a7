//! Levels, settings and what the optimizer keeps for debuggers and lessons.

use crate::support::{at, callees, run, translate};
use optbook_base::{Outcome, Symbol};
use optbook_ir::Op;
use optbook_ir::text::print;
use optbook_opt::{Level, Settings, optimize, pipeline};

const ALLOCATOR: &str = "
    void *from_class(int), *any_size(unsigned long);
    static inline int class_of(unsigned long size) {
        if (size <= 8) return 0;
        if (size <= 16) return 1;
        if (size <= 32) return 2;
        if (size <= 64) return 3;
        return 4;
    }
    static inline void *allocate(unsigned long size) {
        if (__builtin_constant_p(size) && size <= 128) return from_class(class_of(size));
        return any_size(size);
    }
    void *fixed(void) { return allocate(48); }
    void *varying(unsigned long size) { return allocate(size); }
";

fn optimized(text: &str, settings: &Settings) -> optbook_ir::Module {
    let mut module = translate("test.c", text);
    run(&mut module, settings);
    module
}

#[test]
fn constant_p_is_decided_after_inlining() {
    for level in [Level::O1, Level::Os, Level::O2, Level::O3] {
        let module = optimized(ALLOCATOR, &at(level));
        assert!(print(&module).contains("@from_class(i32 3)"), "{level:?}: {}", print(&module));
        assert_eq!(
            (callees(&module, "fixed"), callees(&module, "varying")),
            (vec!["from_class".into()], vec!["any_size".into()])
        );
    }
    for settings in [at(Level::O0), at(Level::Og), Settings { no_inline: true, ..at(Level::O2) }] {
        assert_eq!(callees(&optimized(ALLOCATOR, &settings), "fixed"), ["allocate"]);
    }
}

#[test]
fn stopping_after_a_step_gives_what_the_observer_saw() {
    let mut seen = Vec::new();
    optimize(
        &mut translate("test.c", ALLOCATOR),
        &at(Level::O2),
        Some(&mut |step, module| seen.push((step.changed, print(module)))),
    );
    assert_eq!(seen.len(), pipeline(&at(Level::O2)).len());
    for (index, (changed, text)) in seen.iter().enumerate().skip(1) {
        assert_eq!(&print(&optimized(ALLOCATOR, &Settings { stop_after: Some(index + 1), ..at(Level::O2) })), text);
        assert!(*changed || *text == seen[index - 1].1, "step {} changed the IR without saying so", index + 1);
    }
}

#[test]
fn asking_for_remarks_changes_no_code() {
    assert_eq!(print(&optimized(ALLOCATOR, &at(Level::O2))), print(&optimized(ALLOCATOR, &Settings::at(Level::O2))));
}

#[test]
fn a_disabled_pass_never_runs() {
    let module = optimized(
        "int f(int x) { int y = x; return y; }",
        &Settings { disabled: vec!["mem2reg".into()], ..at(Level::O1) },
    );
    assert!(
        pipeline(&Settings { disabled: vec!["gvn".into()], ..at(Level::O3) }).iter().all(|pass| pass.name != "gvn")
    );
    assert!(
        module.functions[0].all_insts().all(|inst| module.functions[0][inst].origin.made_by != Some("mem2reg".into()))
    );
}

#[test]
fn library_names_mean_nothing_when_defined_or_without_builtins() {
    let declared = "unsigned long strlen(const char *); unsigned long f(void) { return strlen(\"abc\"); }";
    assert!(callees(&optimized(declared, &at(Level::O2)), "f").is_empty());
    assert_eq!(callees(&optimized(declared, &Settings { no_builtin: true, ..at(Level::O2) }), "f"), ["strlen"]);
    let defined = format!("{declared} unsigned long strlen(const char *s) {{ return 77; }}");
    assert!(!print(&optimized(&defined, &at(Level::O2))).contains("ret i64 3"));
}

#[test]
fn inlined_code_knows_its_calls_and_variables() {
    let text = "static int square(int x) { int product = x * x; return product; }
                static int twice(int x) { return square(x) + 2; }
                int f(int a) { return twice(a); }";
    let module = optimized(text, &at(Level::O2));
    let f = &module.functions[&Symbol::from("f")];
    let product = &f[f.all_insts().find(|&inst| f[inst].op == Op::Binary(optbook_ir::BinaryOp::Mul)).unwrap()];
    let sites = std::iter::successors(product.origin.inlined_at, |&site| f.inline_sites[site].parent)
        .map(|site| f.inline_sites[site]);
    assert_eq!(
        sites.map(|site| (site.callee.as_str(), site.call.line)).collect::<Vec<_>>(),
        [("square", 2), ("twice", 3)]
    );
    let variable = f.variables[product.variable.unwrap()];
    assert_eq!((variable.name.as_str(), variable.inlined_at), ("product", product.origin.inlined_at));
}

#[test]
fn a_refusal_is_dropped_once_the_pass_succeeds() {
    let text = "static void set(int *p) { *p = 1; } int f(void) { int x; set(&x); return x; }";
    let remarks = run(&mut translate("test.c", text), &at(Level::O2));
    let about_x =
        remarks.iter().filter(|remark| remark.pass == "mem2reg" && remark.message.to_string().contains("`x`"));
    assert_eq!(about_x.map(|remark| remark.outcome).collect::<Vec<_>>(), [Outcome::Done]);
}

#[test]
fn a_large_module_comes_out_the_same_on_a_worker_which_starts_no_other_job_meanwhile() {
    use rayon::prelude::*;
    let function = |k| format!("int f{k}(int *a, int n) {{ int t = 0; while (n--) t += a[n] * {k}; return t; }}");
    let module = translate("test.c", &(0..500).map(function).collect::<String>());
    let result = || {
        let mut module = module.clone();
        optimize(&mut module, &Settings { level: Level::O1, ..Settings::default() }, None);
        print(&module)
    };
    let (expected, busy) = (result(), std::sync::Mutex::new(()));
    let job = |_| {
        let _alone = busy.try_lock().expect("another job is unfinished on this thread");
        assert!(result() == expected);
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| (0..2).into_par_iter().for_each(job));
}
