//! The style sheets, scripts and fonts, which are part of the binary.

use include_dir::{Dir, include_dir};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

fn text(path: &str) -> &'static str {
    ASSETS.get_file(path).and_then(|file| file.contents_utf8()).expect("the asset is embedded")
}

/// Joins modules into one classic script, since browsers load no modules from `file://`. Each module imports only
/// from those before it, and their top-level names differ, so dropping `import` and `export` is all that it takes.
fn script(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|module| text(&format!("js/{module}.js")).lines());
    let code =
        lines.filter(|line| !line.starts_with("import ")).map(|line| line.strip_prefix("export ").unwrap_or(line));
    format!("(() => {{\n\"use strict\";\n{}\n}})();\n", code.collect::<Vec<_>>().join("\n"))
}

pub fn figure_style() -> String {
    ["css/figure.css", "css/listing.css", "css/views.css"].map(text).concat()
}

pub fn figure_script() -> String {
    script(&["dom", "tabs", "lines", "help", "player", "predict", "editor", "figure"])
}

/// The files that all languages of a site share, by their path in it.
pub fn shared_files() -> Vec<(String, Vec<u8>)> {
    let generated = [
        ("optbook.css", text("css/site.css").to_owned() + &figure_style()),
        ("theme.js", script(&["dom", "theme"])),
        ("site.js", script(&["dom", "search", "site"])),
        ("figures.js", figure_script()),
        ("icon.svg", text("icon.svg").to_owned()),
    ];
    let fonts = ASSETS.get_dir("fonts").into_iter().flat_map(Dir::files);
    let fonts = fonts.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents().to_vec()));
    let files = generated.into_iter().map(|(name, text)| (name.to_owned(), text.into_bytes())).chain(fonts);
    files.map(|(name, bytes)| (format!("assets/{name}"), bytes)).collect()
}
