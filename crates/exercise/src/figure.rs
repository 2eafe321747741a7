//! The figures that an exercise can ask for, or set a budget on.

use optbook_base::{Message, message};
use optbook_lab::machine::Options;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Figure {
    Instructions,
    Reads,
    Writes,
    Accesses,
    Branches,
    Calls,
    DataMisses,
    InstructionMisses,
    Mispredictions,
    Cycles,
    /// Of code and data.
    Bytes,
    /// The length of the final IR.
    IrInstructions,
    /// The function's value, which can be predicted.
    Result,
}

impl Figure {
    /// The figure, if it is one that adds up over instructions.
    pub fn within(self, counts: optbook_lab::report::Counts) -> Option<u64> {
        Some(match self {
            Figure::Instructions => counts.instructions,
            Figure::Reads => counts.reads,
            Figure::Writes => counts.writes,
            Figure::Accesses => counts.reads + counts.writes,
            Figure::Branches => counts.branches,
            Figure::Calls => counts.calls,
            Figure::DataMisses => counts.data_misses,
            Figure::InstructionMisses => counts.instruction_misses,
            Figure::Mispredictions => counts.mispredictions,
            Figure::Cycles => counts.cycles,
            Figure::Bytes | Figure::IrInstructions | Figure::Result => return None,
        })
    }

    pub fn of(self, report: &optbook_lab::Report) -> u64 {
        let instructions = |ir: &str| {
            ir.lines().filter(|line| line.starts_with("  ") && !line.starts_with("   ") && line.trim() != "]").count()
        };
        match self {
            Figure::Bytes => report.code_size + report.data_size,
            Figure::IrInstructions => report.ir.as_ref().map_or(0, |ir| instructions(&ir.after) as u64),
            _ => self.within(report.counts).unwrap_or(0),
        }
    }

    /// Switches on the model that the figure comes from.
    pub fn prepare(self, options: &mut Options) {
        match self {
            Figure::DataMisses | Figure::InstructionMisses => options.caches = Some(Default::default()),
            Figure::Mispredictions => options.predictor = Some(Default::default()),
            Figure::Cycles => options.cycles = Some(Default::default()),
            _ => {}
        }
    }

    pub fn name(self) -> Message {
        match self {
            Figure::Instructions => message!("executed instructions"),
            Figure::Reads => message!("memory reads"),
            Figure::Writes => message!("memory writes"),
            Figure::Accesses => message!("memory accesses"),
            Figure::Branches => message!("conditional branches"),
            Figure::Calls => message!("calls"),
            Figure::DataMisses => message!("data-cache misses (model)"),
            Figure::InstructionMisses => message!("instruction-cache misses (model)"),
            Figure::Mispredictions => message!("mispredicted branches (model)"),
            Figure::Cycles => message!("estimated cycles (model)"),
            Figure::Bytes => message!("bytes of code and data"),
            Figure::IrInstructions => message!("instructions in the IR"),
            Figure::Result => message!("result"),
        }
    }
}
