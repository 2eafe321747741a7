//! The `optbook` command, run as its users run it.

mod cc;
mod peers;
mod run;
mod stops;
mod support;
mod views;
