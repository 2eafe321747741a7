mod diagnostics;
mod limits;
mod preprocess;
mod support;
mod typed;
mod verdicts;
