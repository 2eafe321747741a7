//! What the optimizer did, and what it refused to do.

use crate::{Message, Place, Symbol};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Remark {
    /// The pass's name, as in `-fno-PASS`.
    pub pass: Symbol,
    pub outcome: Outcome,
    /// A stable name for what happened or why not, such as `hoisted` or `may-alias`, for claims and scripts.
    pub kind: Symbol,
    pub function: Symbol,
    pub place: Place,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Refused,
}

/// The line that `-fopt-info` prints.
impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.place.is_known() {
            write!(f, "{}: ", self.place)?;
        }
        let outcome = if self.outcome == Outcome::Done { "optimized" } else { "missed" };
        write!(f, "{outcome}: {} [{}]", self.message, self.pass)
    }
}
