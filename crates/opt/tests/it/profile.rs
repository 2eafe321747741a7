//! Recording, checking and applying profiles.

use crate::support::{at, callees, passes, run, translate};
use optbook_base::{Origin, Sources, Symbol};
use optbook_ir::Heat;
use optbook_opt::{Call, Level, Profile, Sample, Settings};
use std::sync::Arc;

const PROGRAM: &str = "volatile int v;
#define TEN v++; v++; v++; v++; v++; v++; v++; v++; v++; v++;
void large(void) { TEN TEN TEN }
void small(void) { v++; v++; }
void f(int c) {
    if (c)
        large();
    else
        small();
}";

fn sources(name: &str, text: &str) -> Sources {
    let mut sources = Sources::default();
    sources.add(name.into(), text.into());
    sources
}

/// A run in which `f` always calls `large`.
fn recorded() -> Profile {
    let module = translate("a.c", PROGRAM);
    let samples = module.definitions().flat_map(|function| {
        let origins = function.all_insts().map(|inst| function[inst].origin);
        origins.map(|origin| Sample {
            function: function.name,
            origin,
            count: if [4, 9].contains(&origin.place.line) { 0 } else { 1000 },
        })
    });
    Profile::record(&sources("a.c", PROGRAM), samples, [])
}

#[test]
fn counts_reach_the_blocks() {
    let mut module = translate("a.c", PROGRAM);
    run(&mut module, &Settings { profile: Some(Arc::new(recorded())), ..passes("profile") });
    let f = &module.functions[&Symbol::from("f")];
    assert_eq!(f.blocks().map(|block| f.heat(block)).collect::<Vec<_>>(), [1000, 1000, 0, 1000].map(Heat::Counted));
}

#[test]
fn hot_calls_are_inlined_and_cold_ones_are_not() {
    for (profile, left) in [(None, "large"), (Some(Arc::new(recorded())), "small")] {
        let mut module = translate("a.c", PROGRAM);
        run(&mut module, &Settings { profile, ..at(Level::O2) });
        assert_eq!(callees(&module, "f"), [left]);
    }
}

#[test]
fn it_fits_the_same_text_under_any_name_and_no_other() {
    let profile = Profile::parse("p.json", &recorded().to_json()).unwrap();
    assert_eq!(profile, recorded());
    assert!(profile.fitted_to("src/a.c".into(), &sources("src/a.c", &PROGRAM.replace('\n', "\r\n"))).is_ok());
    let warning = profile.fitted_to("a.c".into(), &sources("a.c", &format!("\n{PROGRAM}"))).unwrap_err();
    assert!(!warning.is_error() && warning.message.contains("other source"));
}

#[test]
fn damage_and_other_versions_are_errors() {
    let text = recorded().to_json();
    assert!(
        Profile::parse("p.json", &text[..text.len() / 2]).unwrap_err().message.starts_with("`p.json` is not a profile")
    );
    assert!(Profile::parse("p.json", "{\"version\": 99}").unwrap_err().message.contains("version 99"));
}

#[test]
fn hot_callers_and_callees_come_together() {
    let executed = [("main", 10), ("a", 90_000), ("b", 70_000), ("a_helper", 5000), ("never", 0)];
    let samples = executed.map(|(name, count)| Sample { function: name.into(), origin: Origin::default(), count });
    let calls = [("main", "a", 1), ("main", "b", 1), ("a", "a_helper", 900)];
    let calls = calls.map(|(caller, callee, count)| Call { caller: caller.into(), callee: callee.into(), count });
    assert_eq!(Profile::record(&Sources::default(), samples, calls).function_order(), ["a", "a_helper", "b", "main"]);
}
