//! The tokens that the preprocessor hands to the parser.

use optbook_base::{Diagnostic, Place, Symbol};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// The spelling, with a literal's prefix, quotes and escapes as written. Line splices are gone,
    /// and so are universal character names in identifiers.
    pub text: Symbol,
    /// Where the user wrote it. A token from a macro's body has the place of the outermost macro's name,
    /// and a token from a macro's argument keeps its own.
    pub place: Place,
    /// The macro expansion that produced it; see [`Expansions::explain`].
    pub expansion: Option<ExpansionId>,
    pub(crate) after_space: bool,
    pub(crate) starts_line: bool,
    /// It names a macro, but was met inside that macro's expansion, so it never expands (C17 6.10.3.4).
    pub(crate) inert: bool,
}

impl Token {
    pub fn new(kind: TokenKind, text: Symbol, place: Place) -> Token {
        Token { kind, text, place, expansion: None, after_space: false, starts_line: false, inert: false }
    }
}

macro_rules! token_kinds {
    (punctuators { $($punctuator:ident $mark:literal,)* } keywords { $($keyword:ident $word:literal $(| $alias:literal)*,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            Identifier,
            /// A preprocessing number: any integer or floating constant, well formed or not.
            Number,
            /// A character constant, with any prefix.
            Character,
            /// One string literal, with any prefix. Adjacent ones are not joined yet.
            String,
            /// The packing set by `#pragma pack` from here on: its text is a number of bytes, or `0` for the default.
            /// The preprocessor has already worked out `push` and `pop`.
            PragmaPack,
            /// Something that is no C token. The preprocessor reports it, so the parser never meets one.
            Stray,
            /// The end of the input.
            End,
            $($punctuator,)*
            $($keyword,)*
        }

        impl TokenKind {
            /// The keyword spelled `word`, or else `Identifier`.
            pub fn of_word(word: &str) -> TokenKind {
                match word {
                    $($word $(| $alias)* => TokenKind::$keyword,)*
                    _ => TokenKind::Identifier,
                }
            }

            /// Whether it is an identifier or a keyword.
            pub fn is_word(self) -> bool {
                matches!(self, TokenKind::Identifier $(| TokenKind::$keyword)*)
            }

            /// The usual spelling of a punctuator or keyword.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$punctuator => Some($mark),)*
                    $(TokenKind::$keyword => Some($word),)*
                    _ => None,
                }
            }
        }

        /// The usual spelling of every keyword.
        pub const KEYWORDS: &[&str] = &[$($word),*];
    };
}

token_kinds! {
    punctuators {
        LeftParen "(", RightParen ")", LeftBracket "[", RightBracket "]", LeftBrace "{", RightBrace "}",
        Dot ".", Arrow "->", Ellipsis "...", Comma ",", Semicolon ";", Colon ":", Question "?",
        Plus "+", Minus "-", Star "*", Slash "/", Percent "%", PlusPlus "++", MinusMinus "--",
        Amp "&", Pipe "|", Caret "^", Tilde "~", Bang "!", AmpAmp "&&", PipePipe "||", ShiftLeft "<<", ShiftRight ">>",
        Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=",
        Equal "=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=", SlashEqual "/=", PercentEqual "%=",
        AmpEqual "&=", PipeEqual "|=", CaretEqual "^=", ShiftLeftEqual "<<=", ShiftRightEqual ">>=",
        Hash "#", HashHash "##",
    }
    keywords {
        Alignas "_Alignas", Alignof "_Alignof" | "__alignof__" | "__alignof", Asm "asm" | "__asm__" | "__asm",
        Atomic "_Atomic", Attribute "__attribute__" | "__attribute", Auto "auto", AutoType "__auto_type", Bool "_Bool",
        Break "break", Case "case", Char "char", Complex "_Complex" | "__complex__" | "_Imaginary",
        Const "const" | "__const__" | "__const", Continue "continue", Default "default", Do "do", Double "double",
        Else "else", Enum "enum", Extension "__extension__", Extern "extern", Float "float", For "for",
        Generic "_Generic", Goto "goto", If "if", Inline "inline" | "__inline__" | "__inline", Int "int",
        Int128 "__int128" | "__int128_t" | "__uint128_t", Long "long", Noreturn "_Noreturn", Register "register",
        Restrict "restrict" | "__restrict__" | "__restrict", Return "return", Short "short",
        Signed "signed" | "__signed__" | "__signed", Sizeof "sizeof", Static "static", StaticAssert "_Static_assert",
        Struct "struct", Switch "switch", ThreadLocal "_Thread_local" | "__thread", Typedef "typedef",
        Typeof "typeof" | "__typeof__" | "__typeof", Union "union", Unsigned "unsigned", Void "void",
        Volatile "volatile" | "__volatile__" | "__volatile", While "while",
    }
}

/// One use of a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpansionId(NonZeroU32);

#[derive(Clone, Copy, Debug)]
struct Expansion {
    name: Symbol,
    definition: Place,
    /// The expansion that produced this use of the macro's name.
    parent: Option<ExpansionId>,
}

/// Every use of a macro in a translation unit.
#[derive(Clone, Debug, Default)]
pub struct Expansions(Vec<Expansion>);

impl Expansions {
    /// The most macros that one diagnostic names.
    const SHOWN: usize = 4;

    pub(crate) fn add(&mut self, name: Symbol, definition: Place, parent: Option<ExpansionId>) -> Option<ExpansionId> {
        self.0.push(Expansion { name, definition, parent });
        NonZeroU32::new(self.0.len() as u32).map(ExpansionId)
    }

    /// Adds a label for each macro behind a token, innermost first.
    pub fn explain(&self, diagnostic: Diagnostic, expansion: Option<ExpansionId>) -> Diagnostic {
        let get = |id: ExpansionId| self.0[id.0.get() as usize - 1];
        let chain = std::iter::successors(expansion.map(get), |inner| inner.parent.map(get));
        chain.take(Self::SHOWN).fold(diagnostic, |diagnostic, Expansion { name, definition, .. }| {
            diagnostic.label(definition, format!("in the expansion of the macro `{name}`"))
        })
    }
}
