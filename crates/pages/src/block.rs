//! A `trace` block and its options. docs/lessons.md describes them.

use crate::errors::{Errors, unknown};
use crate::highlight::Syntax;
use crate::markdown::CodeBlock;
use crate::snippet::Snippet;
use optbook_base::{Diagnostic, Place};
use serde::Serialize;

const PEERS: [&str; 2] = ["gcc", "clang"];
const LEVELS: [&str; 6] = ["O0", "O1", "O2", "O3", "Os", "Og"];
const PER_VARIANT_OPTIONS: [&str; 6] = ["call", "measure", "stdin", "passes", "show", "label"];
const BLOCK_OPTIONS: [&str; 19] = [
    "id",
    "opt",
    "variant",
    "peers",
    "flags",
    "n",
    "sizes",
    "run",
    "max-instructions",
    "declare",
    "view",
    "ir",
    "remarks",
    "chart",
    "bytes",
    "notes",
    "question",
    "predict",
    "choice",
];
/// The figures that a chart can plot.
pub const CHART_FIGURES: [&str; 8] =
    ["instructions", "reads", "writes", "accesses", "data_misses", "instruction_misses", "mispredictions", "cycles"];
const DEFAULT_BUDGET: u64 = 50_000_000;
const DEFAULT_SIZES: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    Compare,
    Totals,
    Player,
    Passes,
    Ir,
    Remarks,
    Cfg,
    Chart,
    Map,
    Models,
}

const VIEWS: [(&str, View); 10] = [
    ("compare", View::Compare),
    ("totals", View::Totals),
    ("player", View::Player),
    ("passes", View::Passes),
    ("ir", View::Ir),
    ("remarks", View::Remarks),
    ("cfg", View::Cfg),
    ("chart", View::Chart),
    ("map", View::Map),
    ("models", View::Models),
];

#[derive(Clone, Default)]
pub struct Block {
    pub id: String,
    pub place: Place,
    pub snippet: Snippet,
    /// C declarations for the call, where the snippet is not C.
    pub declarations: Option<String>,
    pub variants: Vec<Variant>,
    pub runs: bool,
    pub budget: u64,
    pub n: Option<u64>,
    /// Ascending, and with `n`.
    pub sizes: Vec<u64>,
    pub views: Vec<View>,
    pub ir_passes: Vec<String>,
    pub remark_passes: Vec<String>,
    pub chart: String,
    pub bytes: bool,
    pub notes: bool,
    pub prediction: Option<Prediction>,
}

#[derive(Clone, Default)]
pub struct Variant {
    pub name: String,
    pub label: Option<String>,
    /// `gcc` or `clang`, if the compiler is not ours.
    pub peer: Option<&'static str>,
    pub flags: Vec<String>,
    pub passes: Option<Vec<String>>,
    pub call: Option<String>,
    pub measure: Option<String>,
    pub stdin: String,
    pub show: Vec<String>,
    /// It runs something other than the block's other variants do.
    pub has_own_entry: bool,
}

#[derive(Clone)]
pub struct Prediction {
    pub question: String,
    pub answer: Answer,
}

#[derive(Clone)]
pub enum Answer {
    /// The expression that gives it.
    Number(String),
    /// Each choice's text, and the claim that makes it right.
    Choice(Vec<(String, String)>),
}

impl Block {
    /// `default_id` serves if the block has no `id=`.
    pub fn parse(code: &CodeBlock, default_id: String) -> Result<Block, Errors> {
        let extension = match Syntax::named(code.language()) {
            Syntax::C => "c",
            Syntax::Llvm => "ll",
            Syntax::Assembly => "s",
            _ => return Err(Diagnostic::error(code.place, "`trace` follows the language: `c`, `llvm` or `asm`").into()),
        };
        let mut options = Options { list: Vec::new(), fence: code.place, errors: Errors::default() };
        options.read(code.info.split_once("trace").unwrap_or_default().1.trim_start_matches(','), code.place);
        let mut body = code.lines.clone();
        body.retain(|(line, place)| line.strip_prefix("//|").map(|words| options.read(words, *place)).is_none());

        let id = options.parsed("id", name).unwrap_or(default_id);
        let snippet = options.errors.keep(Snippet::parse(&format!("{id}.{extension}"), &body)).unwrap_or_default();
        let n = options.parsed("n", number);
        let block = Block {
            place: code.place,
            declarations: options.text("declare"),
            variants: options.variants(extension),
            runs: options.parsed("run", yes_or_no).unwrap_or(true),
            budget: options.parsed("max-instructions", number).unwrap_or(DEFAULT_BUDGET),
            sizes: options.sizes(n),
            views: options.views(),
            ir_passes: options.list("ir").unwrap_or_default(),
            remark_passes: options.list("remarks").unwrap_or_default(),
            chart: options
                .parsed("chart", |word| one_of("figure", word, &CHART_FIGURES))
                .unwrap_or("instructions")
                .into(),
            bytes: options.parsed("bytes", yes_or_no).unwrap_or(false),
            notes: options.parsed("notes", yes_or_no).unwrap_or(true),
            prediction: options.prediction(),
            id,
            snippet,
            n,
        };
        if let Err(message) = block.check() {
            options.errors.add(code.place, message);
        }
        options.errors.or(block)
    }

    fn check(&self) -> Result<(), String> {
        let needs_a_run = [View::Totals, View::Player, View::Passes, View::Chart, View::Models];
        if let Some((name, _)) =
            VIEWS.iter().find(|(_, view)| !self.runs && self.has(*view) && needs_a_run.contains(view))
        {
            return Err(format!("the `{name}` view needs a run, but the block has `run=no`"));
        }
        if self.has(View::Chart) && self.sizes.len() < 2 {
            return Err("a chart needs `n=` and at least two sizes".into());
        }
        match self.variants.iter().find(|variant| variant.call.is_some() && variant.measure.is_some()) {
            Some(variant) => Err(format!("`{}` has both `call` and `measure`; choose one", variant.name)),
            None => Ok(()),
        }
    }

    pub fn has(&self, view: View) -> bool {
        self.views.contains(&view)
    }

    /// The English that translators see.
    pub fn messages(&self) -> Vec<String> {
        let mut messages = Vec::new();
        for file in &self.snippet.files {
            messages.extend(file.syntax().comments(&file.shown_text()).into_iter().map(String::from));
        }
        messages.extend(self.variants.iter().filter_map(|variant| variant.label.clone()));
        if let Some(Prediction { question, answer }) = &self.prediction {
            messages.push(question.clone());
            if let Answer::Choice(choices) = answer {
                messages.extend(choices.iter().map(|(text, _)| text.clone()));
            }
        }
        messages
    }
}

impl Variant {
    /// The heading of a variant with no label.
    pub fn title(&self) -> String {
        let entry = self.call.as_ref().or(self.measure.as_ref()).filter(|_| self.has_own_entry);
        let function = entry.map(|entry| entry.split('(').next().unwrap_or(entry).to_owned());
        let passes = self.passes.as_ref().map(|passes| passes.join(", "));
        let flags = self.flags.iter().filter(|flag| passes.is_none() || !flag.starts_with("-O")).cloned();
        let words = function.into_iter().chain(self.peer.map(String::from)).chain(flags).chain(passes.clone());
        Some(words.collect::<Vec<_>>().join(" ")).filter(|title| !title.is_empty()).unwrap_or_else(|| self.name.clone())
    }
}

struct Options {
    /// Key, value and place, as written.
    list: Vec<(String, String, Place)>,
    fence: Place,
    errors: Errors,
}

impl Options {
    fn read(&mut self, words: &str, place: Place) {
        let Some(words) = shlex::split(words) else { return self.errors.add(place, "a quotation is never closed") };
        for word in words {
            let Some((key, value)) = word.split_once('=') else {
                self.errors
                    .add(place, format!("expected `option=value`, found `{word}`; a value with spaces needs quotes"));
                continue;
            };
            let (stem, variant) = key.split_once('.').map_or((key, None), |(stem, name)| (stem, Some(name)));
            if !PER_VARIANT_OPTIONS.contains(&stem) && !BLOCK_OPTIONS.contains(&stem) {
                self.errors.add(place, unknown("option", stem, PER_VARIANT_OPTIONS.into_iter().chain(BLOCK_OPTIONS)));
            } else if variant.is_none() && ["variant", "label"].contains(&stem) {
                self.errors.add(place, format!("`{stem}` needs a variant's name, as in `{stem}.fast=`"));
            } else if variant.is_some() && stem != "variant" && !PER_VARIANT_OPTIONS.contains(&stem) {
                self.errors.add(place, format!("`{stem}` cannot be set for one variant"));
            } else if key != "choice" && self.text(key).is_some() {
                self.errors.add(place, format!("`{key}` is given twice"));
            } else {
                self.list.push((key.to_owned(), value.to_owned(), place));
            }
        }
    }

    fn text(&self, key: &str) -> Option<String> {
        self.list.iter().find(|option| option.0 == key).map(|option| option.1.clone())
    }

    fn list(&self, key: &str) -> Option<Vec<String>> {
        self.text(key).map(|value| split_list(&value))
    }

    fn parsed<T>(&mut self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        let (_, value, place) = self.list.iter().find(|option| option.0 == key)?;
        parse(value).map_err(|message| self.errors.add(*place, format!("in `{key}=`: {message}"))).ok()
    }

    fn sizes(&mut self, n: Option<u64>) -> Vec<u64> {
        let given = self.parsed("sizes", |list| match n {
            Some(_) => split_list(list).iter().map(|size| number(size)).collect(),
            None => Err("also give `n=`, the size that the listing shows".into()),
        });
        let Some(n) = n else { return Vec::new() };
        let step = (n / DEFAULT_SIZES).max(1);
        let even_steps = (1..DEFAULT_SIZES).map(|index| index * step).filter(|&size| size < n);
        let mut sizes: Vec<u64> = given.unwrap_or_else(|| even_steps.collect());
        sizes.push(n);
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// An option that belongs to a view, such as `ir=`, brings that view with it.
    fn views(&mut self) -> Vec<View> {
        let find = |word: &String| match VIEWS.iter().find(|(name, _)| name == word) {
            Some((_, view)) => Ok(*view),
            None => Err(unknown("view", word, VIEWS.map(|(name, _)| name))),
        };
        let given: Option<Vec<View>> = self.parsed("view", |list| split_list(list).iter().map(find).collect());
        let implied = VIEWS.iter().filter(|(name, _)| self.text(name).is_some() && *name != "passes");
        let mut views = Vec::new();
        for view in given.unwrap_or_else(|| vec![View::Compare]).into_iter().chain(implied.map(|(_, view)| *view)) {
            if !views.contains(&view) {
                views.push(view);
            }
        }
        views
    }

    fn variants(&mut self, extension: &str) -> Vec<Variant> {
        let level =
            |level: &str| Variant { name: level.into(), flags: vec![format!("-{level}")], ..Variant::default() };
        let defaults = match extension {
            "s" => vec![Variant { name: "asm".into(), ..Variant::default() }],
            "c" if self.text("passes").is_none() => vec![level("O0"), level("O2")],
            _ => vec![level("O0")],
        };
        let mut variants: Vec<Variant> = Vec::new();
        for key in self.list.iter().map(|option| option.0.clone()).collect::<Vec<_>>() {
            if key == "opt" {
                let parse = |list: &str| split_list(list).iter().map(|word| one_of("level", word, &LEVELS)).collect();
                variants.extend(self.parsed::<Vec<_>>(&key, parse).unwrap_or_default().into_iter().map(level));
            } else if let Some(variant_name) = key.strip_prefix("variant.") {
                variants.extend(self.parsed(&key, |words| named_variant(variant_name, words)));
            }
        }
        if variants.is_empty() {
            variants = defaults;
        }
        let flags = variants.last().map(|variant| variant.flags.clone()).unwrap_or_default();
        let peers: Option<Vec<_>> =
            self.parsed("peers", |list| split_list(list).iter().map(|word| one_of("peer", word, &PEERS)).collect());
        for peer in peers.unwrap_or_default() {
            variants.push(Variant { name: peer.into(), peer: Some(peer), flags: flags.clone(), ..Variant::default() });
        }
        let common_flags = self.parsed("flags", split_flags).unwrap_or_default();
        for variant in &mut variants {
            variant.flags.extend(common_flags.iter().cloned());
            self.complete(variant);
        }
        self.check_names(&variants);
        variants
    }

    fn complete(&self, variant: &mut Variant) {
        let own = |key: &str| self.text(&format!("{key}.{}", variant.name));
        let get = |key: &str| own(key).or_else(|| self.text(key));
        variant.has_own_entry = own("call").or(own("measure")).is_some();
        let entry = |key| if variant.has_own_entry { own(key) } else { self.text(key) };
        (variant.call, variant.measure) = (entry("call"), entry("measure"));
        variant.label = own("label");
        variant.stdin = get("stdin").unwrap_or_default().replace("\\n", "\n");
        variant.passes = get("passes").filter(|_| variant.peer.is_none()).map(|list| split_list(&list));
        variant.show = split_list(&get("show").unwrap_or_default());
    }

    fn check_names(&mut self, variants: &[Variant]) {
        let names: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).collect();
        for (index, name) in names.iter().enumerate() {
            if names[..index].contains(name) {
                self.errors.add(self.fence, format!("two variants are called `{name}`"));
            }
        }
        for (key, _, place) in &self.list {
            if let Some((_, name)) =
                key.split_once('.').filter(|(stem, name)| *stem != "variant" && !names.contains(name))
            {
                self.errors.add(*place, unknown("variant", name, names.iter().copied()));
            }
        }
    }

    fn prediction(&mut self) -> Option<Prediction> {
        let mut choices = Vec::new();
        for (_, value, place) in self.list.iter().filter(|option| option.0 == "choice") {
            match value.split_once("=>") {
                Some((text, claim)) => choices.push((text.trim().to_owned(), claim.trim().to_owned())),
                None => self.errors.add(*place, "write a choice as `choice=\"text => claim\"`"),
            }
        }
        match (self.text("question"), self.text("predict"), choices.len()) {
            (None, None, 0) => return None,
            (Some(question), Some(figure), 0) => return Some(Prediction { question, answer: Answer::Number(figure) }),
            (Some(question), None, 2..) => return Some(Prediction { question, answer: Answer::Choice(choices) }),
            _ => self
                .errors
                .add(self.fence, "a prediction needs `question=`, and either `predict=` or several `choice=`"),
        }
        None
    }
}

fn named_variant(variant_name: &str, words: &str) -> Result<Variant, String> {
    let peer = PEERS.into_iter().find(|peer| words.split_whitespace().next() == Some(peer));
    let flags = split_flags(&words.trim()[peer.map_or(0, str::len)..])?;
    Ok(Variant { name: name(variant_name)?, peer, flags, ..Variant::default() })
}

pub fn split_flags(words: &str) -> Result<Vec<String>, String> {
    let flags = shlex::split(words).ok_or("a quotation is never closed")?;
    match flags.iter().find(|flag| !flag.starts_with('-')) {
        Some(word) => Err(format!("`{word}` is no flag; join a flag to its value, as in `-DN=4`")),
        None => Ok(flags),
    }
}

pub fn split_list(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect()
}

fn name(word: &str) -> Result<String, String> {
    let starts_well = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Ok(word.to_owned());
    }
    Err(format!("`{word}` is no name: use letters, digits and `_`, and start with a letter"))
}

fn number(word: &str) -> Result<u64, String> {
    word.parse().map_err(|_| format!("`{word}` is no whole number"))
}

fn yes_or_no(word: &str) -> Result<bool, String> {
    one_of("value", word, &["yes", "no"]).map(|word| word == "yes")
}

fn one_of(what: &str, word: &str, known: &[&'static str]) -> Result<&'static str, String> {
    known.iter().copied().find(|known| *known == word).ok_or_else(|| unknown(what, word, known.iter().copied()))
}
