//! Registers, real and virtual, and what the System V ABI says of the real ones.

use iced_x86::Register;

/// 0 to 15 are the general registers, in the order of their encoding, and 16 to 31 the vector registers.
/// Higher numbers are virtual: there are as many as the code needs, until the allocator has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    General,
    Vector,
}

/// A set of real registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u32);

pub const REAL: usize = 32;
pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R11: Reg = Reg(11);

pub const fn xmm(number: u32) -> Reg {
    Reg(16 + number)
}

pub const INTEGER_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, Reg(8), Reg(9)];
pub const VECTOR_ARGUMENTS: u32 = 8;
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RBP, Reg(12), Reg(13), Reg(14), Reg(15)]);
pub const CALLER_SAVED: RegSet = RegSet(!CALLEE_SAVED.0 & !RegSet::of(&[RSP]).0);

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_real(self) -> bool {
        self.index() < REAL
    }

    /// The name of the low `size` bytes of a real register.
    pub fn sized(self, size: u8) -> Register {
        match (self.0, size) {
            (16.., _) => Register::XMM0 + (self.0 - 16),
            (..4, 1) => Register::AL + self.0,
            // iced lists `%ah` to `%bh` between `%bl` and `%spl`.
            (_, 1) => Register::AL + (self.0 + 4),
            (_, 2) => Register::AX + self.0,
            (_, 4) => Register::EAX + self.0,
            _ => Register::RAX + self.0,
        }
    }
}

impl Class {
    /// The registers to try, best first: those that need no saving, and among them those with short encodings.
    pub fn order(self) -> &'static [Reg] {
        const GENERAL: [Reg; 15] =
            [RAX, RDX, RCX, RSI, RDI, Reg(8), Reg(9), Reg(10), R11, RBX, RBP, Reg(12), Reg(13), Reg(14), Reg(15)];
        const VECTOR: [Reg; 16] = {
            let (mut registers, mut number) = ([RAX; 16], 0);
            while number < 16 {
                registers[number] = xmm(number as u32);
                number += 1;
            }
            registers
        };
        if self == Class::General { &GENERAL } else { &VECTOR }
    }
}

impl RegSet {
    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet(0),
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    pub fn contains(self, register: Reg) -> bool {
        register.is_real() && self.0 >> register.0 & 1 != 0
    }

    pub fn insert(&mut self, register: Reg) {
        self.0 |= 1 << register.0;
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        let rest = std::iter::successors(Some(self.0), |&bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| Reg(bits.trailing_zeros()))
    }
}
