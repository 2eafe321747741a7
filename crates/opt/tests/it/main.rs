//! The optimizer's tests.

mod arithmetic;
mod cases;
mod driver;
mod loop_generator;
mod loops;
mod merge;
mod profile;
mod programs;
mod support;
