//! optbook's static ELF linker.
//!
//! A link reads the objects and decides what each name means (`resolve`), finds the sections in use (`collect`),
//! gives them addresses (`layout`), fills in the references (`relocate`) and writes the file (`executable`).

mod archive;
mod collect;
mod executable;
mod input;
mod layout;
mod map;
mod object_file;
mod relocate;
mod resolve;
mod unwind;

pub use archive::archive;
pub use input::{Input, Options};
pub use map::{Map, MapSymbol, Reason, RemovedSection, SymbolKind};
pub use object_file::section;

use optbook_base::{Diagnostic, Symbol};
use resolve::{Meaning, Program};

#[derive(Clone, Debug)]
pub struct Linked {
    pub executable: Vec<u8>,
    pub map: Map,
}

/// An object that takes part in a link, as link-time optimization needs to know it.
#[derive(Clone, Debug)]
pub struct Participant<'a> {
    /// The index of the input that it is, or is a member of.
    pub input: usize,
    /// Such as `main.o` or `libutil.a(sum.o)`.
    pub name: String,
    pub bytes: &'a [u8],
    /// The global names whose definition here is the one that counts.
    pub prevailing: Vec<Symbol>,
    /// The global names that it takes from elsewhere, those whose weak definition here lost included.
    pub imported: Vec<Symbol>,
}

pub fn link(inputs: &[Input], options: &Options) -> Result<Linked, Vec<Diagnostic>> {
    let program = Program::resolve(inputs, options)?;
    let kept = collect::collect(&program, options);
    let layout = layout::lay_out(&program, &kept, options).map_err(|error| vec![error])?;
    let mut executable = relocate::image(&program, &layout, options)?;
    let map = map::map(&program, &kept, &layout, options);
    executable::finish(&mut executable, &layout, &map);
    Ok(Linked { executable, map })
}

/// Decides, without linking, which archive members are needed and whose definitions count.
pub fn resolve<'a>(inputs: &[Input<'a>], options: &Options) -> Result<Vec<Participant<'a>>, Vec<Diagnostic>> {
    let program = Program::resolve(inputs, options)?;
    let describe = |(index, file): (usize, &object_file::ObjectFile<'a>)| {
        let (mut prevailing, mut imported) = (Vec::new(), Vec::new());
        for (number, symbol) in file.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_global) {
            let prevails = matches!(program.meaning(index, number), Meaning::Symbol(id) if id.file == index);
            if prevails { &mut prevailing } else { &mut imported }.push(Symbol::from(symbol.name));
        }
        Participant { input: file.input, name: file.name(), bytes: file.bytes, prevailing, imported }
    };
    Ok(program.files.iter().enumerate().map(describe).collect())
}
