//! The optimizer's tests.

mod arithmetic;
mod cases;
mod driver;
mod merge;
mod profile;
mod programs;
mod support;
