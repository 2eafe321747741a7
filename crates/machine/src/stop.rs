//! Why a run ended, and the words that explain it.

use optbook_base::{Message, message};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The program exited with this status.
    Exit(u8),
    /// The function given to `Machine::call` returned.
    Return(Returned),
    /// The budget ran out.
    Limit {
        budget: u64,
        at: Backtrace,
    },
    Fault {
        fault: Fault,
        at: Backtrace,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Returned {
    pub rax: u64,
    pub rdx: u64,
    /// The low 64 bits.
    pub xmm0: u64,
    pub xmm1: u64,
    /// The registers that the function had to preserve and did not, such as `rbx` or `rsp`.
    pub clobbered: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backtrace {
    /// The instruction that faulted or was next. After a jump to nowhere, it is the jump.
    pub address: u64,
    /// Return addresses, innermost first. Subtract one to find the call's line.
    pub callers: Vec<u64>,
    /// How many outer callers were left out of a very deep stack.
    pub omitted: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    NullPointer {
        access: Access,
        address: u64,
    },
    WildPointer {
        access: Access,
        address: u64,
    },
    /// An access just outside a buffer from `Machine::allocate`.
    Overrun {
        access: Access,
        address: u64,
        buffer: u64,
        size: u64,
    },
    ReadOnly {
        address: u64,
    },
    StackOverflow,
    /// A jump, call or return to an address that holds no code.
    WildJump {
        target: u64,
    },
    DivisionByZero,
    DivisionOverflow,
    Misaligned {
        instruction: String,
        address: u64,
    },
    /// An instruction that is not on the machine's list, or bytes that are none.
    Refused {
        instruction: String,
    },
    SystemCall {
        number: u64,
        name: Option<String>,
    },
    /// More stores to pages of code than one run may make.
    TooManyPatches {
        most: u64,
    },
    Abort,
}

impl Stop {
    /// Where a fault or the limit stopped the run.
    pub fn backtrace(&self) -> Option<&Backtrace> {
        match self {
            Stop::Exit(_) | Stop::Return(_) => None,
            Stop::Limit { at, .. } | Stop::Fault { at, .. } => Some(at),
        }
    }

    /// What went wrong, if anything did.
    pub fn message(&self) -> Option<Message> {
        match self {
            Stop::Exit(_) | Stop::Return(_) => None,
            Stop::Limit { budget, .. } => Some(message!(
                "The program was still running after its budget of {budget} instructions. Look for a loop that never ends.",
                budget = budget
            )),
            Stop::Fault { fault, .. } => Some(fault.message()),
        }
    }
}

impl Fault {
    pub fn message(&self) -> Message {
        let hex = |address: &u64| format!("{address:#x}");
        match self {
            Fault::NullPointer { access: Access::Read, address } => {
                message!("The program read through a null pointer (address {address}).", address = hex(address))
            }
            Fault::NullPointer { access: Access::Write, address } => {
                message!("The program wrote through a null pointer (address {address}).", address = hex(address))
            }
            Fault::WildPointer { access: Access::Read, address } => message!(
                "The program read from {address}, where it has no memory. Look for an index out of range or a pointer that was never set.",
                address = hex(address)
            ),
            Fault::WildPointer { access: Access::Write, address } => message!(
                "The program wrote to {address}, where it has no memory. Look for an index out of range or a pointer that was never set.",
                address = hex(address)
            ),
            Fault::Overrun { access: Access::Read, address, buffer, size } => message!(
                "The program read outside a buffer of {size} bytes, at byte offset {offset}.",
                size = size,
                offset = address.wrapping_sub(*buffer) as i64
            ),
            Fault::Overrun { access: Access::Write, address, buffer, size } => message!(
                "The program wrote outside a buffer of {size} bytes, at byte offset {offset}.",
                size = size,
                offset = address.wrapping_sub(*buffer) as i64
            ),
            Fault::ReadOnly { address } => message!(
                "The program wrote to {address}, which is read-only. String literals, `const` globals and code cannot be changed.",
                address = hex(address)
            ),
            Fault::StackOverflow => {
                message!("The stack overflowed. Look for recursion that never ends, or a very large local array.")
            }
            Fault::WildJump { target } => message!(
                "The program jumped to {address}, where there is no code. Look for a bad function pointer or an overwritten return address.",
                address = hex(target)
            ),
            Fault::DivisionByZero => message!("The program divided an integer by zero."),
            Fault::DivisionOverflow => message!(
                "The quotient of a division does not fit its register. Look for the most negative integer divided by -1, or an `%rdx` that was not set."
            ),
            Fault::Misaligned { instruction, address } => message!(
                "`{instruction}` needs an address that is a multiple of 16, but got {address}.",
                instruction = instruction,
                address = hex(address)
            ),
            Fault::Refused { instruction } => message!(
                "This machine does not run `{instruction}`. It runs ordinary x86-64 code, with SSE but without AVX.",
                instruction = instruction
            ),
            Fault::SystemCall { number, name } => message!(
                "The program made the system call `{name}`, which this machine refuses. A program here has only its standard streams and its own memory.",
                name = name.clone().unwrap_or_else(|| number.to_string())
            ),
            Fault::TooManyPatches { most } => {
                message!("The program wrote to its own code more than {most} times.", most = most)
            }
            Fault::Abort => message!("The program aborted, as it does when an assertion fails."),
        }
    }
}
