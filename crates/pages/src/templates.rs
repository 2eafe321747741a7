//! The HTML templates, speaking one language. They escape everything that they are given.

use crate::highlight::{Syntax, escape};
use include_dir::{Dir, include_dir};
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, UndefinedBehavior, Value};
use optbook_base::{Argument, Message};
use optbook_locale::Catalog;
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

pub struct Templates(Environment<'static>);

impl Templates {
    /// A template in the book's `theme/optbook` folder replaces ours.
    pub fn new(root: &Path, product: Arc<Catalog>) -> Templates {
        let mut environment = Environment::new();
        let syntax = minijinja::syntax::SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.expect("the default delimiters are valid"));
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        let own = root.join("theme/optbook");
        environment.set_loader(move |name: &str| {
            let embedded = || Some(TEMPLATES.get_file(name)?.contents_utf8()?.to_owned());
            Ok(std::fs::read_to_string(own.join(name)).ok().or_else(embedded))
        });
        environment.add_function("t", move |template: String, values: Kwargs| -> Result<Value, Error> {
            let mut message = Message { template: template.into(), arguments: Vec::new() };
            for name in values.args() {
                let value = values.get::<Value>(name)?.to_string();
                message.arguments.push((name.to_owned().into(), Argument::Text(value)));
            }
            Ok(prose(&product.say(&message)))
        });
        environment.add_filter("prose", prose);
        environment.add_filter("code", |text: &str, language: &str| {
            Value::from_safe_string(Syntax::named(language).html_lines(text, |comment| comment).join("\n"))
        });
        Templates(environment)
    }

    pub fn render(&self, name: &str, data: impl Serialize) -> anyhow::Result<String> {
        let rendered = self.0.get_template(name).and_then(|template| template.render(Serde(data)));
        rendered.map_err(|error| anyhow::anyhow!("in a template: {error:#}"))
    }
}

/// Text in which code stands in backticks.
fn prose(text: &str) -> Value {
    let parts = text.split('`').map(escape).enumerate();
    let html = parts.map(|(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part });
    Value::from_safe_string(html.collect())
}

/// Marks HTML that is already escaped, so that a template passes it on.
pub fn html(text: impl Into<String>) -> Value {
    Value::from_safe_string(text.into())
}
