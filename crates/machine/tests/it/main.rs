//! The machine against gcc's code, valgrind and the real processor.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod calls;
mod counting;
mod hardware;
mod models;
mod steps;
mod stops;
mod support;
mod valgrind;
