//! Tests of the assembler, the encoder and the printer, mostly against GNU as.

mod errors;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod gnu_as;
mod listing;

use optbook_asm::{EncodeOptions, Object, Unit};

fn parse(text: &str) -> Unit {
    optbook_asm::parse("test.s".into(), text, false).unwrap_or_else(|errors| {
        let line =
            |error: &optbook_base::Diagnostic| text.lines().nth(error.place.line as usize - 1).unwrap_or_default();
        panic!("{}", errors.iter().map(|error| format!("{error}\n{}\n", line(error))).collect::<String>())
    })
}

fn assemble(text: &str) -> Object {
    optbook_asm::encode(&parse(text), &EncodeOptions::default()).unwrap()
}
