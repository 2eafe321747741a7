//! No text may make the assembler panic or hang. In crates/asm: `cargo +nightly fuzz run -s none assemble`.
#![no_main]

use optbook_asm::{EncodeOptions, PrintOptions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let follow_loc = text.len().is_multiple_of(2);
    if let Ok(unit) = optbook_asm::parse("fuzz.s".into(), text, follow_loc) {
        optbook_asm::print(&unit, PrintOptions::default());
        let _ = optbook_asm::encode(&unit, &EncodeOptions { debug: true, ..EncodeOptions::default() });
    }
});
