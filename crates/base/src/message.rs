//! Text for people, kept as data until the reader's language is known.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

/// An English template, which is also its key in the catalogs, and the values of its `{placeholders}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub template: Cow<'static, str>,
    pub arguments: Vec<(Cow<'static, str>, Argument)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    /// Names, code and figures, which read the same in every language.
    Text(String),
    /// A phrase that is translated in its turn.
    Phrase(Message),
}

/// Builds a [`Message`]. The catalogs list every template written in this macro.
///
/// ```
/// let note = optbook_base::message!("load `{name}` from its stack slot", name = "i");
/// assert_eq!(note.to_string(), "load `i` from its stack slot");
/// ```
#[macro_export]
macro_rules! message {
    ($template:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message {
            template: $template.into(),
            arguments: vec![$((stringify!($name).into(), $crate::Argument::Text($value.to_string()))),*],
        }
    };
}

impl Message {
    /// Fills the placeholder `name` with a phrase that is translated too.
    pub fn with(mut self, name: &'static str, phrase: Message) -> Message {
        self.arguments.push((name.into(), Argument::Phrase(phrase)));
        self
    }

    /// Puts the message into words. `translate` maps an English template to the reader's.
    pub fn render<'a>(&self, translate: &dyn Fn(&str) -> Option<&'a str>) -> String {
        let mut rest = translate(&self.template).unwrap_or(&self.template);
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('{') {
            text += before;
            let filled = after.split_once('}').and_then(|(name, tail)| Some((self.argument(name)?, tail)));
            match filled {
                Some((Argument::Text(value), _)) => text += value,
                Some((Argument::Phrase(phrase), _)) => text += &phrase.render(translate),
                None => text.push('{'),
            }
            rest = filled.map_or(after, |(_, tail)| tail);
        }
        text + rest
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

/// The message in English.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&|_| None))
    }
}
