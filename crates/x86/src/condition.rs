//! What a jump, `setcc` or `cmov` can ask of the flags.

use iced_x86::Mnemonic;
use optbook_ir::Predicate;

/// Each stands next to its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterEqual,
    LessEqual,
    Greater,
    Below,
    AboveEqual,
    BelowEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Overflow,
    NoOverflow,
    /// Equal and ordered. This and its inverse take two instructions to test.
    FloatEqual,
    FloatNotEqual,
}

use Condition::*;

#[rustfmt::skip]
const TABLE: [(Condition, [Mnemonic; 3]); 18] = {
    use Mnemonic::*;
    [
        (Equal, [Je, Sete, Cmove]), (NotEqual, [Jne, Setne, Cmovne]),
        (Less, [Jl, Setl, Cmovl]), (GreaterEqual, [Jge, Setge, Cmovge]),
        (LessEqual, [Jle, Setle, Cmovle]), (Greater, [Jg, Setg, Cmovg]),
        (Below, [Jb, Setb, Cmovb]), (AboveEqual, [Jae, Setae, Cmovae]),
        (BelowEqual, [Jbe, Setbe, Cmovbe]), (Above, [Ja, Seta, Cmova]),
        (Sign, [Js, Sets, Cmovs]), (NoSign, [Jns, Setns, Cmovns]),
        (Parity, [Jp, Setp, Cmovp]), (NoParity, [Jnp, Setnp, Cmovnp]),
        (Overflow, [Jo, Seto, Cmovo]), (NoOverflow, [Jno, Setno, Cmovno]),
        (FloatEqual, [Je, Sete, Cmove]), (FloatNotEqual, [Jne, Setne, Cmovne]),
    ]
};

impl Condition {
    pub fn of(predicate: Predicate) -> Condition {
        match predicate {
            Predicate::Eq => Equal,
            Predicate::Ne => NotEqual,
            Predicate::Slt => Less,
            Predicate::Sle => LessEqual,
            Predicate::Sgt => Greater,
            Predicate::Sge => GreaterEqual,
            Predicate::Ult => Below,
            Predicate::Ule => BelowEqual,
            Predicate::Ugt => Above,
            Predicate::Uge => AboveEqual,
        }
    }

    pub fn inverse(self) -> Condition {
        TABLE[self as usize ^ 1].0
    }

    pub fn jump(self) -> Mnemonic {
        TABLE[self as usize].1[0]
    }

    pub fn set(self) -> Mnemonic {
        TABLE[self as usize].1[1]
    }

    pub fn conditional_move(self) -> Mnemonic {
        TABLE[self as usize].1[2]
    }

    /// The condition that a `setcc` or `cmov` tests.
    pub fn tested_by(mnemonic: Mnemonic) -> Option<Condition> {
        TABLE.iter().find(|(_, forms)| forms[1..].contains(&mnemonic)).map(|&(condition, _)| condition)
    }
}
