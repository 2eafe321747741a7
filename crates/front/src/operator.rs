//! The binary operators that the syntax tree and the typed tree share.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"][self as usize]
    }
}

impl CompareOp {
    pub fn spelling(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }
}
