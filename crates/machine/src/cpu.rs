//! The emulator, set up as Linux sets up a process, and its registers.

use crate::Error;
use crate::layout::{MEMORY_LIMIT, THREAD_PAGE};
use unicorn_engine::{Arch, Mode, Prot, RegisterX86 as R, TlbType, Unicorn, uc_error};

pub type Engine<'a> = Unicorn<'a, ()>;

/// A general register, by its number in instruction encodings.
pub type Gpr = u8;

pub const RAX: Gpr = 0;
pub const RCX: Gpr = 1;
pub const RDX: Gpr = 2;
pub const RSP: Gpr = 4;
pub const RSI: Gpr = 6;
pub const RDI: Gpr = 7;
pub const R11: Gpr = 11;

#[rustfmt::skip]
const GENERAL: [R; 16] = [
    R::RAX, R::RCX, R::RDX, R::RBX, R::RSP, R::RBP, R::RSI, R::RDI,
    R::R8, R::R9, R::R10, R::R11, R::R12, R::R13, R::R14, R::R15,
];

/// Version 2.1.5 of the crate bundles a library that calls itself 2.1.4.
const OLDEST_UNICORN: [u8; 3] = [2, 1, 4];

/// An engine with one stretch of physical memory, which `Memory` hands out page by page.
pub fn start() -> Result<Engine<'static>, Error> {
    // SAFETY: `uc_version` accepts null for the two results that we do not want.
    check_version(unsafe { unicorn_engine::uc_version(std::ptr::null_mut(), std::ptr::null_mut()) })?;
    let mut engine = Unicorn::new(Arch::X86, Mode::MODE_64)?;
    engine.ctl_set_tlb_type(TlbType::VIRTUAL)?;
    engine.ctl_exits_enable()?;
    engine.mem_map(0, MEMORY_LIMIT, Prot::ALL)?;
    engine.reg_write(R::FS_BASE, THREAD_PAGE)?;
    engine.reg_write(R::MXCSR, 0x1f80)?;
    engine.reg_write(R::FPCW, 0x37f)?;
    engine.reg_write(R::FPTAG, 0xffff)?;
    engine.set_flags(0x202);
    Ok(engine)
}

/// Unicorn's build script links any system library that it finds, unless it is told not to.
fn check_version(version: u32) -> Result<(), Error> {
    let [major, minor, patch, _] = version.to_be_bytes();
    if [major, minor, patch] >= OLDEST_UNICORN {
        return Ok(());
    }
    Err(Error::Emulator(format!(
        "it was built with this system's Unicorn {major}.{minor}.{patch}, which is too old; \
         build it again with UNICORN_NO_PKG_CONFIG=1 in the environment"
    )))
}

impl From<uc_error> for Error {
    fn from(error: uc_error) -> Error {
        Error::Emulator(format!("Unicorn reported {error:?}"))
    }
}

/// Unicorn refuses only registers that do not exist, so these cannot fail.
pub trait Registers {
    fn get(&self, register: Gpr) -> u64;
    fn set(&mut self, register: Gpr, value: u64);
    fn rip(&self) -> u64;
    fn flags(&self) -> u64;
    fn set_flags(&mut self, value: u64);
    fn xmm(&self, number: u8) -> u128;
    fn set_xmm(&mut self, number: u8, value: u128);
}

impl Registers for Engine<'_> {
    #[inline]
    fn get(&self, register: Gpr) -> u64 {
        self.reg_read(GENERAL[usize::from(register)]).unwrap_or_default()
    }

    fn set(&mut self, register: Gpr, value: u64) {
        let _ = self.reg_write(GENERAL[usize::from(register)], value);
    }

    fn rip(&self) -> u64 {
        self.reg_read(R::RIP).unwrap_or_default()
    }

    fn flags(&self) -> u64 {
        self.reg_read(R::RFLAGS).unwrap_or_default()
    }

    fn set_flags(&mut self, value: u64) {
        let _ = self.reg_write(R::RFLAGS, value);
    }

    fn xmm(&self, number: u8) -> u128 {
        let bytes = self.reg_read_long(R::XMM0 as i32 + i32::from(number)).unwrap_or_default();
        bytes.first_chunk().map_or(0, |bytes| u128::from_le_bytes(*bytes))
    }

    fn set_xmm(&mut self, number: u8, value: u128) {
        let _ = self.reg_write_long(R::XMM0 as i32 + i32::from(number), &value.to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_old_system_unicorn_is_refused_with_the_cure() {
        let error = super::check_version(0x0200_01ff).unwrap_err().to_string();
        assert!(error.contains("2.0.1") && error.contains("UNICORN_NO_PKG_CONFIG=1"), "{error}");
        assert_eq!(super::check_version(0x0202_0000), Ok(()));
    }
}
