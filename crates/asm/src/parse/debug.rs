//! The directives that serve debuggers: source lines and call frame information.

use super::{Parsed, Parser};
use crate::Cfi;
use crate::dwarf::register_by_number;
use crate::unit::is_temporary;
use iced_x86::Register;
use optbook_base::{Place, Symbol};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct State {
    follow_loc: bool,
    /// The compiler's working folder, which `.file 0` names.
    folder: Option<Vec<u8>>,
    files: FxHashMap<i64, Symbol>,
    place: Place,
    /// The last label that could start a function, until a `.loc` follows it.
    open_label: Option<Symbol>,
    first_lines: FxHashMap<Symbol, Place>,
    frame_offset: i32,
    remembered_offsets: Vec<i32>,
}

impl State {
    pub fn new(follow_loc: bool) -> State {
        State { follow_loc, ..State::default() }
    }

    /// The origin of an instruction whose own text is at `own`.
    pub fn place_for(&self, own: Place) -> Place {
        if self.follow_loc { self.place } else { own }
    }

    pub fn pass_label(&mut self, name: Symbol) {
        if !is_temporary(name) {
            self.open_label = Some(name);
        }
    }

    pub fn first_line_of(&self, name: Symbol) -> Option<Place> {
        self.first_lines.get(&name).copied().filter(|_| self.follow_loc)
    }
}

impl Parser<'_> {
    /// Gives false if the directive is not for debuggers.
    pub(super) fn debug_directive(&mut self, directive: &str) -> Parsed<bool> {
        match (directive, directive.strip_prefix(".cfi_")) {
            (".file", _) => self.file()?,
            (".loc", _) => self.loc()?,
            (_, Some(name)) => self.frame_rule(name)?.into_iter().for_each(|rule| self.push(rule)),
            _ => return Ok(false),
        }
        self.scanner.skip_statement();
        Ok(true)
    }

    /// Reads `"name"`, `1 "name"` or `1 "folder" "name"`.
    fn file(&mut self) -> Parsed<()> {
        let number = self.next_count()?;
        let mut path = self.scanner.string()?;
        if self.scanner.peek() == Some('"') {
            let (folder, name) = (path, self.scanner.string()?);
            if number == Some(0) {
                self.debug.folder = Some(folder.clone());
            }
            let stands_alone =
                folder.is_empty() || name.starts_with(b"/") || self.debug.folder.as_ref() == Some(&folder);
            path = if stands_alone { name } else { [folder, name].join(&b'/') };
        }
        let path = Symbol::from(&String::from_utf8_lossy(&path));
        match number {
            Some(number) => _ = self.debug.files.insert(number, path),
            None if self.debug.follow_loc => self.unit.source = path,
            None => {}
        }
        Ok(())
    }

    /// Reads `file line column`. Line 0 marks code that belongs to no line, and leaves it with the code before.
    fn loc(&mut self) -> Parsed<()> {
        let (start, file) = (self.scanner, self.next_count()?);
        let Some(&file) = file.and_then(|file| self.debug.files.get(&file)) else {
            return Err(self.scanner.error_since(start, "no `.file` has this number"));
        };
        if let Some(line @ 1..) = self.next_count()? {
            self.debug.place = Place::new(file, line as u32, self.next_count()?.unwrap_or(1) as usize, 0);
            self.debug.first_lines.extend(self.debug.open_label.take().map(|name| (name, self.debug.place)));
        }
        Ok(())
    }

    fn next_count(&mut self) -> Parsed<Option<i64>> {
        self.scanner.peek().is_some_and(|c| c.is_ascii_digit()).then(|| self.number(0..=u32::MAX.into())).transpose()
    }

    /// Rules that our model lacks are dropped. That costs only a debugger's backtrace.
    fn frame_rule(&mut self, name: &str) -> Parsed<Option<Cfi>> {
        let rule = match name {
            "startproc" => Cfi::StartProc,
            "endproc" => Cfi::EndProc,
            "def_cfa" => Cfi::DefCfa(self.frame_register()?, self.frame_offset()?),
            "def_cfa_register" => Cfi::DefCfaRegister(self.frame_register()?),
            "def_cfa_offset" => Cfi::DefCfaOffset(self.frame_offset()?),
            "adjust_cfa_offset" => Cfi::DefCfaOffset(self.frame_offset()?.saturating_add(self.debug.frame_offset)),
            "offset" => Cfi::Offset(self.frame_register()?, self.frame_offset()?),
            "rel_offset" => {
                Cfi::Offset(self.frame_register()?, self.frame_offset()?.saturating_sub(self.debug.frame_offset))
            }
            "restore" => Cfi::Restore(self.frame_register()?),
            "undefined" => Cfi::Undefined(self.frame_register()?),
            "remember_state" => Cfi::RememberState,
            "restore_state" => Cfi::RestoreState,
            _ => return Ok(None),
        };
        let state = &mut self.debug;
        match rule {
            Cfi::StartProc => state.frame_offset = 8,
            Cfi::DefCfa(_, offset) | Cfi::DefCfaOffset(offset) => state.frame_offset = offset,
            Cfi::RememberState => state.remembered_offsets.push(state.frame_offset),
            Cfi::RestoreState => state.frame_offset = state.remembered_offsets.pop().unwrap_or(8),
            _ => {}
        }
        Ok(Some(rule))
    }

    fn frame_register(&mut self) -> Parsed<Register> {
        let start = self.scanner;
        let register = match self.next_count()? {
            Some(number) => register_by_number(number)
                .ok_or_else(|| self.scanner.error_since(start, "no register has this number"))?,
            None => self.register()?,
        };
        self.scanner.eat(",");
        Ok(register)
    }

    fn frame_offset(&mut self) -> Parsed<i32> {
        Ok(self.number(i32::MIN.into()..=i32::MAX.into())? as i32)
    }
}
