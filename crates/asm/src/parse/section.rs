//! The directives that choose a section.

use super::{Parsed, Parser};
use crate::{SectionId, SectionKind};
use optbook_base::Symbol;

/// `None` stands for a section whose contents we drop.
pub struct Current {
    pub current: Option<SectionId>,
    previous: Option<SectionId>,
    pushed: Vec<[Option<SectionId>; 2]>,
}

impl Current {
    pub fn new(first: SectionId) -> Current {
        Current { current: Some(first), previous: Some(first), pushed: Vec::new() }
    }

    pub fn is_dropped(&self) -> bool {
        self.current.is_none()
    }
}

impl Parser<'_> {
    /// Gives false if the directive is not about sections.
    pub(super) fn section_directive(&mut self, directive: &str) -> Parsed<bool> {
        let next = match directive {
            ".text" | ".data" | ".bss" => Some(self.unit.section(directive, usual_kind(directive))),
            ".section" => self.named_section()?,
            ".pushsection" => {
                self.sections.pushed.push([self.sections.current, self.sections.previous]);
                self.named_section()?
            }
            ".popsection" => {
                let pushed = self.sections.pushed.pop().ok_or_else(|| self.scanner.error("no section was pushed"))?;
                [self.sections.current, self.sections.previous] = pushed;
                return Ok(true);
            }
            ".previous" => self.sections.previous,
            _ => return Ok(false),
        };
        self.sections.previous = std::mem::replace(&mut self.sections.current, next);
        Ok(true)
    }

    /// Reads `name, "flags", @type, entry size, group, comdat`, of which all but the name may be missing.
    fn named_section(&mut self) -> Parsed<Option<SectionId>> {
        let start = self.scanner;
        let name: Symbol = match start.peek() {
            Some('"') => self.scanner.text_in_quotes()?,
            _ => self.scanner.take_while(|c| c.is_alphanumeric() || "_.$-".contains(c)).into(),
        };
        if name.is_empty() {
            return self.scanner.expected("a section's name");
        }
        if [".debug_", ".note", ".comment", ".eh_frame", ".llvm_"].iter().any(|prefix| name.starts_with(prefix)) {
            self.scanner.skip_statement();
            return Ok(None);
        }
        let flags = if self.scanner.eat(",") { self.scanner.string()? } else { Vec::new() };
        if flags.contains(&b'T') || name.starts_with(".tbss") || name.starts_with(".tdata") {
            return Err(self.scanner.error_since(start, "thread-local storage is not supported"));
        }
        let has_type = self.scanner.eat(",") && (self.scanner.eat("@") || self.scanner.eat("%"));
        let kind = match usual_kind(&name) {
            _ if has_type && self.scanner.word() == "nobits" => SectionKind::Zeros,
            _ if flags.contains(&b'x') => SectionKind::Code,
            SectionKind::Zeros if !has_type => SectionKind::Zeros,
            _ if flags.contains(&b'w') => SectionKind::Data,
            SectionKind::Note if flags.contains(&b'a') => SectionKind::ReadOnly,
            usual => usual,
        };
        if flags.contains(&b'M') {
            self.next_number(0..=i64::MAX)?;
        }
        let group = (flags.contains(&b'G') && self.scanner.eat(",")).then(|| self.scanner.name()).transpose()?;
        self.scanner.skip_statement();
        let id = self.unit.section(name, kind);
        let section = &mut self.unit.sections[id];
        (section.group, section.retain) = (section.group.or(group), section.retain || flags.contains(&b'R'));
        Ok(Some(id))
    }
}

/// The kind that a section has by its name alone.
fn usual_kind(name: &str) -> SectionKind {
    match name.strip_prefix('.').and_then(|name| name.split('.').next()) {
        Some("text" | "init" | "fini") => SectionKind::Code,
        Some("rodata") => SectionKind::ReadOnly,
        Some("data" | "init_array" | "fini_array" | "preinit_array") => SectionKind::Data,
        Some("bss") => SectionKind::Zeros,
        _ => SectionKind::Note,
    }
}
