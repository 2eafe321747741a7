//! The link map.

use minijinja::{Value, context};
use optbook_lab::Report;
use optbook_lab::report::LinkedSymbol;

/// The snippet's own symbols, those kept in order of address and then those dropped. The library is one total.
pub fn map(report: &Report) -> Value {
    let (library, mut own): (Vec<&LinkedSymbol>, Vec<_>) = report.link_map.iter().partition(|symbol| symbol.is_library);
    own.sort_by_key(|symbol| symbol.address.unwrap_or(u64::MAX));
    let bytes = |symbols: &[&LinkedSymbol], kept: bool| -> u64 {
        symbols.iter().filter(|symbol| symbol.address.is_some() == kept).map(|symbol| symbol.size).sum()
    };
    let symbols = own.iter().map(|symbol| {
        context! {
            name => symbol.name.as_str(),
            file => &symbol.file,
            section => &symbol.section,
            address => symbol.address.map(|address| format!("{address:x}")),
            size => symbol.size,
            runs => report.function(&symbol.name).is_some_and(|function| function.counts.instructions > 0),
            kept_by => symbol.kept_by.iter().map(|name| name.as_str()).collect::<Vec<_>>(),
        }
    });
    context! {
        symbols => symbols.collect::<Vec<_>>(),
        largest => own.iter().map(|symbol| symbol.size).max(),
        kept => bytes(&own, true),
        dropped => bytes(&own, false),
        library => bytes(&library, true),
    }
}
