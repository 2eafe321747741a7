//! The session's declarations, and how a new one takes the place of an old one of the same name.
//!
//! C allows one definition of a name, so the old one is renamed with a macro. If the new one has the same type, the
//! renaming ends right after the old one, and what was written since refers to the new. If not, it covers everything
//! so far, which then goes on using the old.

use super::{Compiled, scan, wrapper};
use crate::Failure;
use crate::harness::is_word_character;
use optbook_base::{Diagnostic, Place};
use optbook_compiler::SourceFile;
use optbook_ir::Module;
use std::ops::Range;

const PRELUDE: [&str; 7] = ["limits", "math", "stdbool", "stdint", "stdio", "stdlib", "string"];

#[derive(Clone)]
pub struct Declarations {
    texts: Vec<SourceFile>,
    /// What the user should know about the latest addition.
    pub notice: String,
}

impl Default for Declarations {
    fn default() -> Declarations {
        let includes: String = PRELUDE.iter().map(|header| format!("#include <{header}.h>\n")).collect();
        Declarations { texts: vec![wrapper(&format!("#define __optbook_repl__\n{includes}"))], notice: String::new() }
    }
}

type Compile<'a> = &'a dyn Fn(&Declarations) -> Result<Compiled, Failure>;

impl Declarations {
    pub fn texts(&self) -> Vec<SourceFile> {
        self.texts.clone()
    }

    pub fn with(&self, input: SourceFile, compile: Compile) -> Result<(Declarations, Compiled), Failure> {
        let mut next = Declarations { texts: self.texts.clone(), notice: String::new() };
        next.texts.push(input.clone());
        let mut renamed = Vec::new();
        loop {
            let failure = match compile(&next) {
                Ok(compiled) => return Ok((next, compiled)),
                Err(failure) => failure,
            };
            let Some((name, earlier)) = first_clash(&failure, &input).filter(|(name, _)| !renamed.contains(name))
            else {
                return Err(failure);
            };
            let still_clashes = |candidate: &Declarations| {
                compile(candidate).is_err_and(|failure| {
                    first_clash(&failure, &input).is_some_and(|(other, _)| other == name)
                        || failure.diagnostics.iter().any(|error| error.is_error() && error.place.file != input.name)
                })
            };
            let position = next.texts.iter().position(|text| text.name == earlier.file);
            let redirected = position
                .into_iter()
                .flat_map(|at| ["extern", "static"].map(|storage| next.renaming(&name, at..at + 1, Some(storage))));
            next = match redirected.into_iter().find(|candidate| !still_clashes(candidate)) {
                Some(candidate) => candidate,
                None => {
                    let mut hidden = next.renaming(&name, 0..next.texts.len() - 1, None);
                    hidden.notice +=
                        &format!("note: `{name}` is defined anew; what was defined before still uses the old one\n");
                    hidden
                }
            };
            renamed.push(name);
        }
    }

    /// Renames `name` within `texts`, and after them declares it again with this storage class, if one is given.
    fn renaming(&self, name: &str, texts: Range<usize>, storage: Option<&str>) -> Declarations {
        let old = format!("{name}_before_{}", self.texts.len());
        let again = storage.map(|storage| format!("{storage} __typeof__({old}) {name};")).unwrap_or_default();
        let mut next = self.clone();
        next.texts.insert(texts.end, wrapper(&format!("#pragma pop_macro(\"{name}\")\n{again}")));
        next.texts.insert(
            texts.start,
            wrapper(&format!("#pragma push_macro(\"{name}\")\n#undef {name}\n#define {name} {old}")),
        );
        next
    }
}

/// The name that the first error says is defined twice, in `input` and at an earlier place.
fn first_clash(failure: &Failure, input: &SourceFile) -> Option<(String, Place)> {
    let Diagnostic { place, labels, .. } = failure.diagnostics.iter().find(|diagnostic| diagnostic.is_error())?;
    let name_at = |place: Place| {
        let rest = failure.sources.line(place)?.get(usize::from(place.column).checked_sub(1)?..)?;
        let mut words = rest.split(|c| !is_word_character(c)).filter(|word| !word.is_empty());
        words.find(|word| !["struct", "union", "enum"].contains(word)).map(str::to_owned)
    };
    let name = name_at(*place).filter(|_| place.file == input.name)?;
    let is_definition = |text: &str| ["definition", "earlier", "was declared"].iter().any(|word| text.contains(word));
    let earlier = labels.iter().find(|label| label.place.file != input.name && is_definition(&label.text))?;
    Some((name, earlier.place))
}

/// An initializer, from its `=` on, and the offset of the zeros that stand in its place.
pub type Removed = (usize, String);

/// The declaration with zeros for its initializers, so that it still defines its variables, and those initializers.
pub fn without_initializers(input: &SourceFile) -> (SourceFile, Vec<Removed>) {
    let (mut text, mut removed, mut end) = (String::new(), Vec::new(), 0);
    for range in scan::initializers(&input.text) {
        let (declarator, initializer) = (&input.text[end..range.start], &input.text[range.clone()]);
        text += declarator;
        removed.push((text.len(), initializer.trim_end().to_owned()));
        // An array with no length takes it from its initializer.
        text += &match (declarator.contains("[]"), scan::element_count(initializer)) {
            (false, _) => "= {}".into(),
            (true, 0) => initializer.into(),
            (true, count) => format!("= {{[{}] = {{}}}}", count - 1),
        };
        end = range.end;
    }
    text += &input.text[end..];
    (SourceFile { name: input.name, text: text.into() }, removed)
}

/// Statements that give each variable of `input` the value of its initializer.
pub fn assignments(module: &Module, input: &SourceFile, initializers: &[Removed]) -> String {
    let offset = |place: Place| {
        let line_start: usize = input.text.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum();
        line_start + usize::from(place.column)
    };
    let assign = |(start, initializer): &Removed| {
        let before =
            module.globals.values().filter(|global| global.place.file == input.name && offset(global.place) <= *start);
        let (name, _) = before.max_by_key(|global| offset(global.place))?.source?;
        Some(format!(
            "{{ __typeof__({name}) __value {initializer}\n; __builtin_memcpy((void *)&{name}, &__value, sizeof {name}); }}\n"
        ))
    };
    initializers.iter().filter_map(assign).collect()
}
