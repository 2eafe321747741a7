//! `exercise.toml`. `docs/exercises.md` describes the format.

use crate::figure::Figure;
use crate::signature::Signature;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    /// The lesson's file name, without `.md`.
    pub lesson: String,
    #[serde(default)]
    pub order: i64,
    pub kind: Kind,
    pub title: String,
    pub task: String,
    #[serde(default)]
    pub hints: Vec<String>,
    #[serde(default = "one_point")]
    pub points: u32,
    #[serde(default)]
    pub flags: String,
    pub signature: Signature,
    /// A function without parameters, called once before all else.
    pub setup: Option<String>,
    /// The values that each parameter can have.
    #[serde(default)]
    pub inputs: BTreeMap<String, Domain>,
    /// Inputs that are always tried.
    #[serde(default)]
    pub cases: Vec<Fixed>,
    /// The input on which cost is measured.
    #[serde(default)]
    pub measure: Fixed,
    /// Each as a multiple of the solution's figure.
    #[serde(default)]
    pub budget: BTreeMap<Figure, f64>,
    #[serde(default)]
    pub require: Requirements,
    pub predict: Option<Figure>,
    /// With these, a prediction is a formula in `n`.
    #[serde(default)]
    pub sizes: Vec<i64>,
}

fn one_point() -> u32 {
    1
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Predict a count, or its formula in n
    Predict,
    /// Rewrite C to meet a budget
    Budget,
    /// Remove what blocks an optimization
    Blocker,
    /// Choose flags
    Flags,
    /// Order passes
    Passes,
    /// Find the input that breaks a transformation
    Counterexample,
    /// Write assembly
    Assembly,
    /// Write IR
    Ir,
    /// Write a pass in Rust
    Pass,
}

impl Kind {
    /// The extension of the answer's file.
    pub fn extension(self) -> &'static str {
        match self {
            Kind::Predict | Kind::Flags | Kind::Passes | Kind::Counterexample => "txt",
            Kind::Budget | Kind::Blocker => "c",
            Kind::Assembly => "s",
            Kind::Ir => "ll",
            Kind::Pass => "rs",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Domain {
    /// The least and the greatest value, of a number or of each element.
    pub range: Option<(i64, i64)>,
    pub multiple_of: Option<i64>,
    /// For a pointer, a formula in the other parameters.
    pub length: Option<String>,
    #[serde(default)]
    pub sorted: bool,
    /// A zero follows the elements.
    #[serde(default)]
    pub terminated: bool,
    /// An earlier pointer, into whose array this one sometimes points.
    pub may_alias: Option<String>,
}

/// Values for some of the parameters, as TOML numbers, arrays or strings. The others are drawn from the seed.
pub type Fixed = BTreeMap<String, toml::Value>;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct Requirements {
    /// `PASS` or `PASS:KIND`: an optimization that must be done.
    pub remarks: Vec<String>,
    /// Mnemonics, or for IR any words, that the code must have, and must not.
    pub uses: Vec<String>,
    pub avoids: Vec<String>,
    /// The flags or passes to choose from. A last `*` matches any ending.
    pub allowed: Vec<String>,
    /// How many flags or passes an answer may have.
    pub at_most: Option<usize>,
}
