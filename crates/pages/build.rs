//! `include_dir!` does not tell Cargo which files it read.

fn main() {
    for folder in ["assets", "templates", "starter"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
