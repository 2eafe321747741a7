//! The C that makes an experiment's call.
//!
//! It calls through a volatile pointer. So any compiler must keep the callee whole, even a static one under `-flto`,
//! and no optimizer can carry the arguments into it.

use optbook_base::{Diagnostic, Place, Remark, Sources};
use optbook_ir::{Signature, Type};

/// The name of the harness's text in places.
pub const FILE: &str = "<call>";
/// Every name that the harness defines starts with this.
pub const PREFIX: &str = "__optbook_call";
pub const START: &str = "__optbook_call_start";
pub const CALLEE: &str = "__optbook_call_target";
/// The call's value. If it has none, this is a struct with no members.
pub const RESULT: &str = "__optbook_call_result";

/// Words that are followed by a parenthesis, and are no function.
const NOT_FUNCTIONS: &[&str] = &["sizeof", "_Alignof", "alignof", "typeof", "__typeof__", "_Generic"];
const TYPE_WORDS: &[&str] = &["void", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "const"];

pub struct Harness {
    expression: String,
    pub callee: String,
}

impl Harness {
    /// The callee is the first function that the expression names.
    pub fn new(expression: &str) -> Result<Harness, Diagnostic> {
        let expression = expression.trim().trim_end_matches(';').replace(['\r', '\n'], " ");
        let before_parentheses = expression.match_indices('(').map(|(index, _)| expression[..index].trim_end());
        let mut names = before_parentheses.filter_map(|text| text.rsplit(|c: char| !is_word_character(c)).next());
        let callee = names.find(|name| !name.is_empty() && !NOT_FUNCTIONS.contains(name) && !TYPE_WORDS.contains(name));
        let callee = callee.map(str::to_owned).ok_or_else(|| {
            Diagnostic::general(format!("`{expression}` calls no function")).help("write a call, such as `square(7)`")
        })?;
        Ok(Harness { expression, callee })
    }

    /// The text to append to a file that declares the callee. The expression always starts a line of its own.
    pub fn text(&self) -> String {
        let Harness { expression, callee } = self;
        format!(
            "#undef {callee}
__attribute__((used)) __typeof__({callee}) *volatile {CALLEE} = {callee};
#define {callee}(...) (*{CALLEE})(__VA_ARGS__)
typedef __typeof__(((void)0,
{expression}
)) {PREFIX}_type;
enum {{ {PREFIX}_is_void = __builtin_types_compatible_p({PREFIX}_type, void) }};
struct {PREFIX}_nothing {{}};
__attribute__((used)) __typeof__(*__builtin_choose_expr({PREFIX}_is_void, (struct {PREFIX}_nothing *)0, ({PREFIX}_type *)0)) {RESULT};
void __runtime_const_guard(void) __attribute__((weak));
__attribute__((used)) void {START}(void) {{
if (__runtime_const_guard) __runtime_const_guard();
__auto_type {PREFIX}_value = __builtin_choose_expr({PREFIX}_is_void, (
{expression}
, {RESULT}), (
{expression}
));
__builtin_memcpy(&{RESULT}, &{PREFIX}_value, sizeof {RESULT});
}}
"
        )
    }

    /// A declaration for a callee that no C declares: from its IR signature, or else as C takes an unknown function.
    pub fn declaration(&self, signature: Option<&Signature>) -> String {
        let Some(signature) = signature else { return format!("int {}();\n", self.callee) };
        let parameters: Vec<&str> = signature.params.iter().map(|param| c_type(param.ty)).collect();
        format!("{} {}({});\n", c_type(signature.returns), self.callee, parameters.join(", "))
    }

    /// Makes diagnostics about the harness speak of the expression alone, and only once.
    pub fn tidy(&self, diagnostics: &mut Vec<Diagnostic>, sources: &mut Sources) {
        let text = self.text();
        let is_expression =
            |place: Place| text.lines().nth((place.line as usize).wrapping_sub(1)) == Some(&self.expression);
        let (mut seen, mut failed) = (Vec::new(), false);
        diagnostics.retain_mut(|diagnostic| {
            if diagnostic.place.file != FILE {
                return true;
            }
            let whole = Place::new(FILE.into(), 1, 1, self.expression.len());
            let was_in_expression = is_expression(diagnostic.place);
            diagnostic.place = if was_in_expression { Place { line: 1, ..diagnostic.place } } else { whole };
            diagnostic.labels.retain(|label| label.place.file != FILE);
            diagnostic.message = diagnostic.message.replace(CALLEE, &self.callee);
            if !was_in_expression && diagnostic.message.contains("not declared") && diagnostic.help.is_empty() {
                diagnostic.help.push("the first thing called must be a function; a macro has no code to count".into());
            }
            // Outside the expression there is nothing to warn of, and only a first error can be news.
            let is_news =
                if was_in_expression { !seen.contains(&diagnostic.message) } else { diagnostic.is_error() && !failed };
            failed |= diagnostic.is_error();
            seen.push(diagnostic.message.clone());
            is_news
        });
        sources.add(FILE.into(), self.expression.as_str().into());
    }
}

/// Whether a remark is about the user's code, and not about the harness.
pub fn is_not_about_it(remark: &Remark) -> bool {
    !remark.function.starts_with(PREFIX) && remark.place.file != FILE
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii() && !character.is_whitespace()
}

fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::Void => "void",
        Type::I1 => "_Bool",
        Type::I8 => "signed char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::Ptr => "void *",
        Type::I64 | Type::Vector(..) | Type::Pair(..) => "long",
    }
}
