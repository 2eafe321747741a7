mod random;
mod shapes;

use optbook_x86::Options;

fn optimized() -> Options {
    Options { optimize: true, omit_frame_pointer: true, check: true, ..Options::default() }
}

/// The assembly for a module in LLVM's text form, or the back end's refusal.
fn compile(ir: &str, options: &Options) -> Result<String, String> {
    let module = optbook_ir::text::parse("test.ll".into(), ir).unwrap_or_else(|error| panic!("{error}\n{ir}"));
    let unit = optbook_x86::generate(&module, options).map_err(|error| error.to_string())?;
    Ok(optbook_asm::print(&unit, Default::default()))
}
