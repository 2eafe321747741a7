//! Words for machine instructions: what each does for the C, what its operands mean, and how it is encoded.

mod encoding;
mod notes;
mod operands;

pub use encoding::encoding;
pub use notes::{Narrator, Subject, is_move};
pub use operands::{operand_help, register_name};
