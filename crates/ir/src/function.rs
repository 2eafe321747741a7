//! A function, and the ways to read it. `function[inst]` is an instruction.

use crate::{Instruction, Linkage, Op, Signature, Type, Value};
use cranelift_entity::PrimaryMap;
use optbook_base::{InlineSite, InlineSiteId, OrderedMap, Place, SourceTypeId, Symbol, Variable, VariableId};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::iter::successors;

optbook_base::id!(
    /// An instruction of one function.
    Inst,
    "inst"
);

optbook_base::id!(
    /// A basic block of one function.
    Block,
    "block"
);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: Symbol,
    pub signature: Signature,
    pub linkage: Linkage,
    pub attributes: Attributes,
    pub place: Place,
    /// Its name and type in C.
    pub source: Option<(Symbol, SourceTypeId)>,
    pub variables: PrimaryMap<VariableId, Variable>,
    /// The C variable that each parameter holds.
    pub param_variables: Vec<Option<VariableId>>,
    pub inline_sites: PrimaryMap<InlineSiteId, InlineSite>,
    /// The pass at work. The editor writes it into the origin of each new instruction.
    pub current_pass: Option<Symbol>,
    /// The names that values had in an `.ll` file, which printing keeps.
    pub(crate) written_names: OrderedMap<Value, Symbol>,
    pub(crate) insts: PrimaryMap<Inst, InstNode>,
    pub(crate) blocks: PrimaryMap<Block, BlockNode>,
    pub(crate) param_uses: Vec<SmallVec<[Use; 2]>>,
    pub(crate) first_block: Option<Block>,
    pub(crate) last_block: Option<Block>,
    pub(crate) edits: u32,
    pub(crate) cfg_edits: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes {
    pub inlining: Inlining,
    /// `const`: it neither reads nor writes memory, and it returns.
    pub reads_nothing: bool,
    /// `pure` or `const`: it writes no memory, and it returns.
    pub writes_nothing: bool,
    pub noreturn: bool,
    pub cold: bool,
    /// Kept, with its signature, even if nothing here refers to it.
    pub used: bool,
    pub section: Option<Symbol>,
    pub align: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inlining {
    #[default]
    Default,
    /// The `inline` keyword.
    Hinted,
    Always,
    Never,
}

/// What is known about how often a block runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Heat {
    #[default]
    Unknown,
    /// `__builtin_expect` says that it is rarely reached.
    Unlikely,
    /// From a profile.
    Counted(u64),
}

impl Heat {
    pub fn count(self) -> Option<u64> {
        if let Heat::Counted(runs) = self { Some(runs) } else { None }
    }

    /// The heat of a copy that takes `part` of `whole` runs.
    pub fn scaled(self, part: u64, whole: u64) -> Heat {
        let share = |runs: u64| (u128::from(runs) * u128::from(part)).div_ceil(whole.max(1).into());
        self.count().map_or(self, |runs| Heat::Counted(share(runs).try_into().unwrap_or(u64::MAX)))
    }
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    pub user: Inst,
    pub operand: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InstNode {
    pub instruction: Instruction,
    /// `None` once removed.
    pub block: Option<Block>,
    pub previous: Option<Inst>,
    pub next: Option<Inst>,
    pub uses: SmallVec<[Use; 2]>,
    /// Where each operand stands in its value's list of uses, so that dropping a use takes constant time.
    pub use_slots: SmallVec<[u32; 4]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BlockNode {
    pub name: Symbol,
    pub heat: Heat,
    pub removed: bool,
    pub first: Option<Inst>,
    pub last: Option<Inst>,
    pub previous: Option<Block>,
    pub next: Option<Block>,
    pub predecessors: SmallVec<[Block; 4]>,
}

impl BlockNode {
    /// Passes that take many edges away go last to first, so the search does too.
    pub fn drop_predecessor(&mut self, block: Block) {
        if let Some(index) = self.predecessors.iter().rposition(|&predecessor| predecessor == block) {
            self.predecessors.remove(index);
        }
    }
}

impl std::ops::Index<Inst> for Function {
    type Output = Instruction;
    #[inline]
    fn index(&self, inst: Inst) -> &Instruction {
        &self.insts[inst].instruction
    }
}

impl Function {
    /// A declaration. It becomes a definition when it gets a block.
    pub fn new(name: Symbol, signature: Signature) -> Function {
        Function {
            name,
            linkage: Linkage::External,
            attributes: Attributes::default(),
            place: Place::default(),
            source: None,
            variables: PrimaryMap::new(),
            param_variables: vec![None; signature.params.len()],
            inline_sites: PrimaryMap::new(),
            current_pass: None,
            written_names: OrderedMap::default(),
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            param_uses: vec![SmallVec::new(); signature.params.len()],
            first_block: None,
            last_block: None,
            edits: 0,
            cfg_edits: 0,
            signature,
        }
    }

    pub fn has_body(&self) -> bool {
        self.first_block.is_some()
    }

    /// The first block, which has no predecessors. Only a definition has one.
    pub fn entry(&self) -> Block {
        self.first_block.expect("a declaration has no entry block")
    }

    /// The blocks in layout order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        successors(self.first_block, |&block| self.blocks[block].next)
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next
    }

    /// A block's instructions in order. To edit while walking, collect them first or step with [`Function::next`].
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.blocks[block].first, |&inst| self.insts[inst].next)
    }

    pub fn insts_backward(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        successors(self.blocks[block].last, |&inst| self.insts[inst].previous)
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.blocks().flat_map(|block| self.insts(block))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts(block).take_while(|&inst| self[inst].op == Op::Phi)
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first
    }

    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next
    }

    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous
    }

    /// Whether the block has its terminator. It always has, except while it is being built.
    #[inline]
    pub fn is_terminated(&self, block: Block) -> bool {
        self.blocks[block].last.is_some_and(|last| self[last].op.is_terminator())
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.blocks[block].last.expect("a block ends in a terminator")
    }

    /// The terminator's targets. One block may stand there more than once.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        if self.is_terminated(block) { &self[self.terminator(block)].blocks } else { &[] }
    }

    /// The blocks that lead here, each once.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("a removed instruction is in no block")
    }

    #[inline]
    pub fn is_removed(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_none()
    }

    pub fn is_block_removed(&self, block: Block) -> bool {
        self.blocks[block].removed
    }

    /// The stem of a block's label in IR text, such as `for.body`. It need not be unique.
    pub fn block_name(&self, block: Block) -> Symbol {
        self.blocks[block].name
    }

    pub fn heat(&self, block: Block) -> Heat {
        self.blocks[block].heat
    }

    /// Whether a profile has been applied.
    pub fn has_counts(&self) -> bool {
        self.heat(self.entry()).count().is_some()
    }

    /// The operands that hold `value`. Uses of constants are not tracked.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> &[Use] {
        match value.into() {
            Value::Inst(inst) => &self.insts[inst].uses,
            Value::Param(index) => &self.param_uses[index as usize],
            _ => &[],
        }
    }

    /// The instructions that use `value`, once per use.
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + '_ {
        self.uses(value.into()).iter().map(|used| used.user)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Param(index) => self.signature.params[index as usize].ty,
            Value::Int(ty, _) | Value::Float(ty, _) | Value::Undef(ty) => ty,
            Value::Global(..) => Type::Ptr,
        }
    }

    /// The instruction that computes `value`, if one does.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<&Instruction> {
        value.inst().map(|inst| &self[inst])
    }

    /// The one value that a phi chooses, if it has no other but itself.
    pub fn sole_input(&self, phi: Inst) -> Option<Value> {
        let mut inputs = self[phi].operands.iter().copied().filter(|&input| input != Value::Inst(phi));
        let first = inputs.next().unwrap_or(Value::Undef(self[phi].ty));
        inputs.all(|input| input == first).then_some(first)
    }

    /// What `value` is on entering `block` from `predecessor`: itself, unless it is one of the block's phis.
    pub fn on_edge(&self, value: Value, predecessor: Block, block: Block) -> Value {
        let phi = value.inst().filter(|&inst| self[inst].op == Op::Phi && self.insts[inst].block == Some(block));
        phi.and_then(|phi| self[phi].incoming_from(predecessor)).unwrap_or(value)
    }

    /// The C variable that `value` holds.
    pub fn variable_of(&self, value: Value) -> Option<VariableId> {
        match value {
            Value::Inst(inst) => self[inst].variable,
            Value::Param(index) => self.param_variables[index as usize],
            _ => None,
        }
    }

    /// A number that grows with every edit of the code.
    pub fn revision(&self) -> u32 {
        self.edits + self.cfg_edits
    }

    /// A number that grows whenever a block or an edge comes or goes.
    pub fn cfg_revision(&self) -> u32 {
        self.cfg_edits
    }

    /// One more than the highest instruction id so far: the size for a side table.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest block id so far.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }
}
