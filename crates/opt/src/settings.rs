//! What the command line asks of the optimizer.

use crate::Profile;
use optbook_base::Symbol;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub level: Level,
    pub stage: Stage,
    /// The passes named by `-fno-PASS`.
    pub disabled: Vec<Symbol>,
    /// The passes to run in place of the level's. Check the names first, with [`Pass::named`](crate::Pass::named).
    pub passes: Option<Vec<Symbol>>,
    /// Inline nothing but `always_inline` functions.
    pub no_inline: bool,
    /// Assume nothing of a function because the C library has one of its name.
    pub no_builtin: bool,
    pub fast_math: bool,
    /// Check the IR after each pass, and panic if the pass broke it.
    pub verify: bool,
    /// Run only this many steps of the pipeline.
    pub stop_after: Option<usize>,
    pub remarks: bool,
    /// Counts from a run of this same source: see [`Profile::fitted_to`].
    pub profile: Option<Arc<Profile>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Level {
    #[default]
    O0,
    Og,
    O1,
    Os,
    O2,
    O3,
}

/// Which part of the work to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// All of it, on one file.
    #[default]
    Whole,
    /// What is worth doing to one file under `-flto`, before the others are known.
    BeforeLink,
    /// All of it, on the merged program.
    Link,
}

impl Settings {
    pub fn at(level: Level) -> Settings {
        Settings { level, ..Settings::default() }
    }

    /// Whether a pass may make the code longer to make it faster.
    pub fn may_grow_code(&self) -> bool {
        matches!(self.level, Level::O2 | Level::O3) || self.passes.is_some()
    }
}
