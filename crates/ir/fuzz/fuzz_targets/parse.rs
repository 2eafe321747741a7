//! The parser never panics, and reads back whatever it accepted and we printed.
#![no_main]

use optbook_ir::text::{parse, print};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(module) = parse("fuzz.ll".into(), text) {
        let printed = print(&module);
        parse("printed.ll".into(), &printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    }
});
