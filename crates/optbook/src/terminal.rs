//! What all commands' output has in common. Styles vanish in a pipe and under `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, Table};
use optbook_lab::Failure;
use std::io::{ErrorKind, IsTerminal, Read, Write};
use std::process::ExitCode;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const TROUBLE: Style = AnsiColor::Red.on_default().bold();

pub fn errors_in_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never
}

/// Tells of an error. A reader that has closed the pipe is none.
pub fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = match error.downcast_ref::<Failure>() {
        Some(failure) => write!(anstream::stderr(), "{}", failure.render(errors_in_colour())),
        None => writeln!(anstream::stderr(), "{TROUBLE}error{TROUBLE:#}: {error:#}"),
    };
    ExitCode::FAILURE
}

/// A number with its thousands set apart.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A table without rules, whose `figures` columns are aligned to the right.
pub fn table(rows: Vec<Vec<String>>, figures: std::ops::Range<usize>) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if figures.contains(&index) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}

/// All of standard input, for a program that must run on it more than once. A terminal gives none.
pub fn piped_input() -> std::io::Result<Vec<u8>> {
    let mut input = Vec::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin().read_to_end(&mut input)?;
    }
    Ok(input)
}
