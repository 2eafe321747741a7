//! The IR's tests.

mod errors;
mod loops;
mod text;
