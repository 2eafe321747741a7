//! Types as C spells them.

use super::{Length, Qualifiers, Type, TypeKind, Types};

impl Types {
    /// The type's name, such as `const char *` or `int (*)[3]`.
    pub fn spell(&self, ty: Type) -> String {
        self.spell_around(ty, String::new())
    }

    fn spell_around(&self, ty: Type, declarator: String) -> String {
        let words =
            [(Qualifiers::CONST, "const "), (Qualifiers::VOLATILE, "volatile "), (Qualifiers::RESTRICT, "restrict ")];
        let qualifiers: String =
            words.iter().filter(|(qualifier, _)| ty.qualifiers.contains(*qualifier)).map(|(_, word)| *word).collect();
        let before_suffix = if declarator.starts_with('*') { format!("({declarator})") } else { declarator.clone() };
        let tagged = |keyword, name: Option<_>| format!("{keyword} {}", name.unwrap_or("{...}".into()));
        let base = match self[ty] {
            TypeKind::Pointer(target) => {
                return self.spell_around(target, format!("*{qualifiers}{declarator}").trim_end().into());
            }
            TypeKind::Array(element, length) => {
                let length = match length {
                    Length::Fixed(count) => count.to_string(),
                    Length::Unknown => String::new(),
                    Length::Variable(_) => "*".into(),
                };
                return self.spell_around(element, format!("{before_suffix}[{length}]"));
            }
            TypeKind::Function(id) => {
                let signature = &self[id];
                let mut parameters: Vec<_> = signature.parameters.iter().map(|&ty| self.spell(ty)).collect();
                if signature.is_variadic {
                    parameters.push("...".into());
                } else if signature.has_prototype && parameters.is_empty() {
                    parameters.push("void".into());
                }
                return self.spell_around(signature.returns, format!("{before_suffix}({})", parameters.join(", ")));
            }
            TypeKind::Error => "?".into(),
            TypeKind::Void => "void".into(),
            TypeKind::Int(kind) => kind.name().into(),
            TypeKind::Float(kind) => kind.name().into(),
            TypeKind::Record(id) => {
                tagged(if self.records[id].is_union { "union" } else { "struct" }, self.records[id].name)
            }
            TypeKind::Enum(id) => tagged("enum", self.enums[id].name),
        };
        let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{space}{declarator}")
    }
}
