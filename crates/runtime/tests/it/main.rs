//! These tests run our code on the real processor.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod library;
mod loop_generator;
mod loops;
mod native;
mod programs;
