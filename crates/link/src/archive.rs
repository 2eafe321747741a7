//! Archives (`.a` files): objects, with an index that says which one defines each symbol.

use crate::Input;
use crate::object_file::{Home, ObjectFile};
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use optbook_base::Diagnostic;
use rustc_hash::FxHashMap;

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_SIZE: usize = 60;

/// An archive whose members are read only when they are needed.
pub struct Archive<'a> {
    index: usize,
    input: Input<'a>,
    file: ArchiveFile<'a>,
    /// The offset of the first member that defines each symbol.
    definers: FxHashMap<&'a [u8], u64>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(b"!<thin>\n")
}

impl<'a> Archive<'a> {
    pub fn open(index: usize, input: Input<'a>) -> Result<Archive<'a>, Diagnostic> {
        let damaged = |error| damaged(&input, error);
        let file = ArchiveFile::parse(input.bytes).map_err(damaged)?;
        if file.is_thin() {
            return Err(Diagnostic::general(format!("{} is a thin archive, which is not supported", input.name)));
        }
        let mut definers = FxHashMap::default();
        match file.symbols().map_err(damaged)? {
            Some(symbols) => {
                definers.reserve(symbols.size_hint().0);
                for symbol in symbols {
                    let symbol = symbol.map_err(damaged)?;
                    definers.entry(symbol.name()).or_insert(symbol.offset().0);
                }
            }
            None if file.members().next().is_none() => {}
            None => {
                let message = format!("the archive {} has no index of its symbols", input.name);
                return Err(Diagnostic::general(message).help("add one with `ranlib`"));
            }
        }
        Ok(Archive { index, input, file, definers })
    }

    pub fn definer(&self, symbol: &str) -> Option<u64> {
        self.definers.get(symbol.as_bytes()).copied()
    }

    pub fn member(&self, offset: u64) -> Result<ObjectFile<'a>, Diagnostic> {
        let damaged = |error| damaged(&self.input, error);
        let member: ArchiveMember<'a> = self.file.member(ArchiveOffset(offset)).map_err(damaged)?;
        let name = str::from_utf8(member.name()).unwrap_or("?");
        ObjectFile::read(self.index, &self.input, Some(name), member.data(self.input.bytes).map_err(damaged)?)
    }
}

fn damaged(input: &Input, error: object::Error) -> Diagnostic {
    Diagnostic::general(format!("{} is a damaged archive: {error}", input.name))
}

/// Makes an archive of objects, as `ar rcsD` does.
pub fn archive(objects: &[Input]) -> Result<Vec<u8>, Diagnostic> {
    let (mut long_names, mut members) = (String::new(), Vec::new());
    let (mut symbol_names, mut symbol_offsets) = (Vec::new(), Vec::new());
    for object in objects {
        let file = ObjectFile::read(0, object, None, object.bytes)?;
        for symbol in file.symbols.iter().filter(|symbol| symbol.is_global && symbol.home != Home::Undefined) {
            symbol_names.extend(symbol.name.bytes().chain([0]));
            symbol_offsets.push(members.len());
        }
        push_member(&mut members, &format!("/{}", long_names.len()), object.bytes);
        long_names += object.name.rsplit('/').next().unwrap_or_default();
        long_names += "/\n";
    }

    let index_size = 4 + 4 * symbol_offsets.len() + symbol_names.len();
    let start = MAGIC.len() + 2 * HEADER_SIZE + index_size.next_multiple_of(2) + long_names.len().next_multiple_of(2);
    let numbers = [symbol_offsets.len()].into_iter().chain(symbol_offsets.iter().map(|offset| start + offset));
    let index: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).chain(symbol_names).collect();

    let mut bytes = MAGIC.to_vec();
    push_member(&mut bytes, "/", &index);
    push_member(&mut bytes, "//", long_names.as_bytes());
    bytes.extend(members);
    Ok(bytes)
}

fn push_member(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    let (time, owner, group, mode) = (0, 0, 0, 644);
    archive.extend(format!("{name:<16}{time:<12}{owner:<6}{group:<6}{mode:<8}{:<10}`\n", contents.len()).bytes());
    archive.extend(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}
