//! Builds programs with optbook, in this process.

use anyhow::{Result, anyhow};
use optbook_compiler::{Compiler, Failed, File, Files, Object, Options, Part};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Built {
    /// What was linked with the C library.
    pub objects: Vec<File>,
    pub executable: Vec<u8>,
}

/// Compiles and links sources and objects. A panic is an error like any other, so that a long run goes on.
pub fn build(inputs: &[File], flags: &[String]) -> Result<Built> {
    let mut options = Options::parse(flags)?;
    let files = Files { library: optbook_runtime::library(), in_memory: &[], host: true };
    options.load_profile(files)?;
    let mut compiler = Compiler::new(&options, files);
    match catch_unwind(AssertUnwindSafe(|| compile_and_link(&mut compiler, inputs))) {
        Ok(Ok(built)) => Ok(built),
        Ok(Err(Failed)) => Err(anyhow!("{}", compiler.log.render(&options, false).trim_end())),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(anyhow!("the compiler panicked: {}", message.and_then(|text| text.lines().next()).unwrap_or_default()))
        }
    }
}

fn compile_and_link(compiler: &mut Compiler, inputs: &[File]) -> Result<Built, Failed> {
    let mut separate = Vec::new();
    for input in inputs {
        let part = compiler.translate(input)?;
        separate.push(Part::Object(compiler.finish(part)?));
    }
    let parts = compiler.prepare_link(separate, &Default::default())?;
    let merged: Vec<Object> = parts.into_iter().map(|part| compiler.finish(part)).collect::<Result<_, _>>()?;
    let objects = merged.iter().map(|object| object.file.clone()).collect();
    Ok(Built { objects, executable: compiler.link(&merged, &Default::default())?.executable })
}
