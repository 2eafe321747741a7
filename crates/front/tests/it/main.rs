mod diagnostics;
mod limits;
mod objects;
mod preprocess;
mod support;
mod typed;
mod verdicts;
