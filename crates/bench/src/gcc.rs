//! Compiles with gcc against our headers, so that its objects link with our C library.

use crate::host;
use anyhow::Result;
use optbook_compiler::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Plain position-dependent code, as ours is, with none of the checks that a distribution may switch on.
const FLAGS: [&str; 5] = ["-w", "-fno-pie", "-fno-stack-protector", "-fcf-protection=none", "-nostdinc"];

/// With these, a partial link leaves ordinary code that was optimized as a whole program.
/// Through the linker plugin, gcc would keep every function for a later link.
const LTO_FLAGS: [&str; 4] = ["-r", "-nostdlib", "-fwhole-program", "-fno-use-linker-plugin"];

pub struct Gcc {
    headers: TempDir,
    cache: Option<PathBuf>,
}

impl Gcc {
    /// Objects are kept in the folder `cache`, if there is one, under a hash of their flags and preprocessed source.
    pub fn new(cache: Option<PathBuf>) -> Result<Gcc> {
        let headers = tempfile::tempdir()?;
        for (name, text) in optbook_runtime::library().headers {
            let path = headers.path().join(name);
            std::fs::create_dir_all(path.with_file_name(""))?;
            std::fs::write(path, text)?;
        }
        cache.iter().try_for_each(std::fs::create_dir_all)?;
        Ok(Gcc { headers, cache })
    }

    /// One object for each source, or one for them all under `-flto`.
    pub fn objects(&self, sources: &[PathBuf], flags: &[String]) -> Result<Vec<File>> {
        if flags.iter().any(|flag| flag == "-flto") {
            return Ok(vec![self.object(sources, flags, &LTO_FLAGS)?]);
        }
        sources.chunks(1).map(|source| self.object(source, flags, &["-c"])).collect()
    }

    fn object(&self, sources: &[PathBuf], flags: &[String], goal: &[&str]) -> Result<File> {
        let gcc = || {
            let mut command = Command::new("gcc");
            command.args(FLAGS).arg("-isystem").arg(self.headers.path()).args(flags).args(sources);
            command
        };
        let scratch = tempfile::tempdir_in(self.cache.as_deref().unwrap_or(self.headers.path()))?;
        let fresh = scratch.path().join("out.o");
        let mut kept = scratch.path().join("kept.o");
        if let Some(cache) = &self.cache {
            let mut hasher = DefaultHasher::new();
            (flags, goal, host::output(gcc().args(["-E", "-P"]))?).hash(&mut hasher);
            kept = cache.join(format!("{:016x}.o", hasher.finish()));
        }
        if !kept.exists() {
            host::output(gcc().args(goal).arg("-o").arg(&fresh))?;
            std::fs::rename(fresh, &kept)?;
        }
        let name = Path::new(&sources[0]).with_extension("o");
        Ok(File::new(name.to_string_lossy(), std::fs::read(kept)?))
    }
}
