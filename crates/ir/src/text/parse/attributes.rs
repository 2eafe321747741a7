//! Flags, attributes and metadata. Those that only promise something may be dropped; those that change meaning
//! are kept or refused.

use super::Parser;
use super::tokens::{Kind, Parsed};
use super::types::TextType;
use crate::spelling::Spelled;
use crate::{AliasClass, Attributes, Extension, Flags, Heat, Inlining, Param, Passing, Type};

const IGNORED_FLAGS: &[&str] = &["nusw", "nneg", "disjoint", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

#[rustfmt::skip]
const IGNORED_ON_PARAMETERS: &[&str] = &[
    "noundef", "nonnull", "nocapture", "readonly", "readnone", "writeonly", "returned", "immarg", "nofree", "writable",
    "dead_on_unwind", "allocalign", "allocptr", "dereferenceable", "dereferenceable_or_null", "range", "nofpclass",
    "initializes", "ccc", "fastcc", "coldcc",
];

/// What the metadata after an instruction says.
#[derive(Default)]
pub struct Attachments {
    pub class: Option<AliasClass>,
    pub member: u32,
    pub heat: Heat,
    pub patched: bool,
}

impl Parser<'_> {
    pub fn flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        while self.tokens.peek().kind == Kind::Word {
            match self.tokens.peek().text {
                word if IGNORED_FLAGS.contains(&word) => {}
                "reassoc" => flags = flags | Flags::FAST,
                word => match Flags::from_spelling(word) {
                    Some(flag) => flags = flags | flag,
                    None => break,
                },
            }
            self.tokens.take();
        }
        flags
    }

    /// The type and attributes of a parameter or argument.
    pub fn parameter(&mut self) -> Parsed<(TextType, Param)> {
        let ty = self.ty()?;
        self.holder(&ty)?;
        let param = self.passing(self.passed_as(&ty)?)?;
        Ok((ty, param))
    }

    pub fn passing(&mut self, ty: Type) -> Parsed<Param> {
        let (mut param, mut stated_align) = (Param::new(ty), None);
        while self.tokens.peek().kind == Kind::Word {
            match self.tokens.take().text {
                "noalias" => param.noalias = ty == Type::Ptr,
                "signext" if ty.is_int() => param.passing = Passing::Extended(Extension::Sign),
                "zeroext" if ty.is_int() => param.passing = Passing::Extended(Extension::Zero),
                "signext" | "zeroext" => {}
                "align" => stated_align = Some(self.tokens.alignment()?),
                word @ ("byval" | "sret") if ty == Type::Ptr => {
                    self.tokens.expect("(")?;
                    let pointee = self.ty()?;
                    self.tokens.expect(")")?;
                    let copied = Passing::ByValue { size: pointee.size() as u32, align: pointee.align() as u32 };
                    param.passing = if word == "byval" { copied } else { Passing::StructReturn };
                }
                word if IGNORED_ON_PARAMETERS.contains(&word) => self.tokens.skip_group(),
                word if word.ends_with("cc")
                    || ["inreg", "nest", "inalloca", "byref", "byval", "sret"].contains(&word) =>
                {
                    return self.tokens.unsupported(format!("here, `{word}`"));
                }
                _ => {
                    self.tokens.index -= 1;
                    break;
                }
            }
        }
        if let (Passing::ByValue { align, .. }, Some(stated)) = (&mut param.passing, stated_align) {
            *align = stated;
        }
        Ok(param)
    }

    /// What follows a function's parameters on their line.
    pub fn function_attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        let mut words = Vec::new();
        while self.tokens.line_continues() && !self.tokens.peek().is("{") {
            let token = self.tokens.peek();
            if token.kind != Kind::Hash {
                self.attribute(&mut attributes, &mut words)?;
                continue;
            }
            self.tokens.take();
            if let Some(&start) = self.definitions.get(&(Kind::Hash, token.text)) {
                let resume = std::mem::replace(&mut self.tokens.index, start + 1);
                while !self.tokens.eat("}") && self.tokens.peek().kind != Kind::End {
                    self.attribute(&mut attributes, &mut words)?;
                }
                self.tokens.index = resume;
            }
        }
        let has = |word: &str| words.iter().any(|found| found == word);
        // At -O0 clang marks every function `noinline optnone`; that is no wish of the programmer's.
        let inlining = [
            (has("alwaysinline"), Inlining::Always),
            (has("noinline") && !has("optnone"), Inlining::Never),
            (has("inlinehint"), Inlining::Hinted),
        ];
        attributes.inlining = inlining.iter().find(|entry| entry.0).map_or(Inlining::Default, |entry| entry.1);
        attributes.reads_nothing = has("willreturn") && has("memory(none)");
        attributes.writes_nothing = attributes.reads_nothing || (has("willreturn") && has("memory(read)"));
        (attributes.noreturn, attributes.cold) = (has("noreturn"), has("cold"));
        Ok(attributes)
    }

    fn attribute(&mut self, attributes: &mut Attributes, words: &mut Vec<String>) -> Parsed<()> {
        let token = self.tokens.take();
        match token.text {
            _ if token.kind != Kind::Word => {}
            "section" => attributes.section = Some(self.tokens.expect_kind(Kind::String, "a section's name")?.symbol()),
            "align" => attributes.align = Some(self.tokens.alignment()?),
            "naked" | "personality" | "gc" | "prefix" | "prologue" => {
                return self.tokens.unsupported(format!("`{}`", token.text));
            }
            "memory" if self.tokens.at(self.tokens.index + 2).is(")") => {
                words.push(format!("memory({})", self.tokens.peek_second().text));
            }
            word => words.push(word.into()),
        }
        if self.tokens.peek().is("(") {
            self.tokens.skip_group();
        }
        Ok(())
    }

    /// Reads each `, !name !node` that follows.
    pub fn attachments(&mut self) -> Parsed<Attachments> {
        let mut found = Attachments::default();
        while self.tokens.peek_second().kind == Kind::Metadata && self.tokens.eat(",") {
            let name = self.tokens.take().text;
            let node = self.tokens.expect_kind(Kind::Metadata, "a metadata node such as `!0`")?.text;
            let number = self.tokens.at(self.tokens.index + 2).text.parse::<u64>().ok().filter(|_| node.is_empty());
            match (name, number) {
                ("tbaa", _) => found.class = self.alias_class(node),
                ("member", Some(member)) => found.member = member as u32,
                ("runs", Some(runs)) => found.heat = Heat::Counted(runs),
                ("unlikely", _) => found.heat = Heat::Unlikely,
                ("patched", _) => found.patched = true,
                _ => {}
            }
            self.tokens.skip_group();
        }
        Ok(found)
    }

    /// A tag reads `!{!base, !accessed, i64 offset}`, and the accessed type `!{!"name", ...}`.
    fn alias_class(&self, tag: &str) -> Option<AliasClass> {
        let field = |node: &str, index: usize| {
            Some(self.tokens.at(self.definitions.get(&(Kind::Metadata, node))? + 2 + 2 * index).text)
        };
        AliasClass::from_spelling(field(field(tag, 1)?, 0)?)
    }
}
