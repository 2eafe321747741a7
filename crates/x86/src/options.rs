//! What the driver can ask of the back end.

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Anything but `-O0`.
    pub optimize: bool,
    /// `-Os`: prefer short code where it differs from fast code.
    pub for_size: bool,
    pub omit_frame_pointer: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// The steps that `-fno-NAME` switched off.
    pub disabled: Vec<Step>,
    /// Prove after register allocation that every instruction still reads the value it should.
    pub check: bool,
}

/// An optimization of the back end that can be switched off by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    FoldAddresses,
    FoldLoads,
    MultiplyByShifts,
    JumpTables,
    SiblingCalls,
    Coalesce,
    SplitRanges,
    Rematerialize,
    Peephole,
    ShrinkWrap,
    RedZone,
    ReorderBlocks,
}

impl Step {
    /// Every step, with its name in `-fno-NAME`.
    pub const ALL: [(Step, &str); 12] = [
        (Step::FoldAddresses, "fold-addresses"),
        (Step::FoldLoads, "fold-loads"),
        (Step::MultiplyByShifts, "multiply-by-shifts"),
        (Step::JumpTables, "jump-tables"),
        (Step::SiblingCalls, "optimize-sibling-calls"),
        (Step::Coalesce, "coalesce"),
        (Step::SplitRanges, "split-ranges"),
        (Step::Rematerialize, "rematerialize"),
        (Step::Peephole, "peephole"),
        (Step::ShrinkWrap, "shrink-wrap"),
        (Step::RedZone, "red-zone"),
        (Step::ReorderBlocks, "reorder-blocks"),
    ];

    pub fn named(name: &str) -> Option<Step> {
        Step::ALL.iter().find(|(_, known)| *known == name).map(|(step, _)| *step)
    }

    pub fn name(self) -> &'static str {
        Step::ALL[self as usize].1
    }
}

impl Options {
    /// Whether an optimizing build takes `step`.
    pub(crate) fn runs(&self, step: Step) -> bool {
        self.optimize && self.allows(step)
    }

    /// For the steps that `-O0` takes too.
    pub(crate) fn allows(&self, step: Step) -> bool {
        !self.disabled.contains(&step)
    }
}
