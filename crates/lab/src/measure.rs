//! Finds the function to measure, and says why if it cannot be measured.

use crate::code_map::{CodeMap, Owner};
use optbook_base::{Diagnostic, Symbol};

const KEEP_IT: &str = "mark it `__attribute__((noinline))`, compile with `-fno-inline`, or measure its caller";

pub fn find(code: &CodeMap, name: &str) -> Result<u64, Diagnostic> {
    // Compilers name a changed copy `name.constprop.0` or the like. A `name.cold` is only a piece of the function.
    let is_copy =
        |symbol: &str| symbol.strip_prefix(name).is_some_and(|rest| rest.starts_with('.') && !rest.contains(".cold"));
    let symbols = code.executable.symbols().iter().filter(|symbol| symbol.is_function);
    let is_users = |address: u64| code.function_at(address).is_none_or(|function| function.owner == Owner::User);
    let mut found: Vec<_> = symbols.clone().filter(|symbol| symbol.name == name).collect();
    if found.is_empty() {
        found.extend(symbols.filter(|symbol| is_copy(&symbol.name)));
    }
    if found.iter().any(|symbol| is_users(symbol.address)) {
        found.retain(|symbol| is_users(symbol.address));
    }
    match (&found[..], inlined_into(code, name)) {
        ([only], _) => Ok(only.address),
        ([], Some(caller)) => {
            Err(Diagnostic::general(format!("`{name}` has no code of its own: it was inlined into `{caller}`"))
                .help(KEEP_IT))
        }
        ([], None) if is_in_source(code, name) => {
            let message =
                format!("`{name}` has no code of its own: it was inlined into its callers, or removed as unused");
            Err(Diagnostic::general(message).help(KEEP_IT))
        }
        ([], None) => Err(Diagnostic::general(format!("the program has no function called `{name}`"))),
        _ => {
            let message = format!("{} functions are called `{name}`, so it is not clear which to measure", found.len());
            Err(Diagnostic::general(message).help("rename one, or measure a caller"))
        }
    }
}

/// After a run: an error if the function never ran, and a warning if some of its calls were inlined, and so not counted.
pub fn check(code: &CodeMap, name: &str, has_run: bool) -> Result<Option<Diagnostic>, Diagnostic> {
    match (has_run, inlined_into(code, name)) {
        (true, None) => Ok(None),
        (true, Some(caller)) => {
            let message = format!("`{name}` was also inlined into `{caller}`, where it is not counted");
            Ok(Some(Diagnostic::warning(Default::default(), message).help(KEEP_IT)))
        }
        (false, Some(caller)) => {
            Err(Diagnostic::general(format!("`{name}` never ran: it was inlined into `{caller}`")).help(KEEP_IT))
        }
        (false, None) => {
            let message =
                format!("`{name}` never ran: no call to it was reached, or the optimizer inlined or removed the calls");
            Err(Diagnostic::general(message).help(KEEP_IT))
        }
    }
}

fn inlined_into(code: &CodeMap, name: &str) -> Option<Symbol> {
    let mut functions = code.functions.iter().filter_map(|placed| Some(&code.listed(placed)?.1.function));
    let caller = functions
        .find(|function| function.name != name && function.inline_sites.values().any(|site| site.callee == name));
    caller.map(|function| function.name)
}

fn is_in_source(code: &CodeMap, name: &str) -> bool {
    let has_name = |text: &str| text.split(|c| !crate::harness::is_word_character(c)).any(|word| word == name);
    code.sources.iter().any(|(file, text)| !file.starts_with('<') && has_name(text))
}
