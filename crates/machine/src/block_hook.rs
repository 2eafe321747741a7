//! The hook that runs before every block, installed through Unicorn's C interface.
//!
//! It runs every few guest instructions, and the safe wrapper's reference counting would double its cost.

use crate::Error;
use crate::cpu::Engine;
use crate::guest::Guest;
use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;
use unicorn_engine::{HookType, uc_engine, uc_hook_add};

/// It must be kept for as long as the engine may run.
pub struct BlockHook {
    guest: Rc<RefCell<Guest>>,
    engine: Engine<'static>,
}

impl BlockHook {
    pub fn install(engine: &Engine<'static>, guest: &Rc<RefCell<Guest>>) -> Result<Rc<BlockHook>, Error> {
        let hook = Rc::new(BlockHook { guest: guest.clone(), engine: engine.clone() });
        let (callback, data) = (on_block as *mut c_void, Rc::as_ptr(&hook).cast_mut().cast());
        // SAFETY: `on_block` has the signature of a block hook, and only reads through `data`.
        let status =
            unsafe { uc_hook_add(engine.get_handle(), &mut 0, HookType::BLOCK.0 as i32, callback, data, 1, 0) };
        Ok(status.and(Ok(hook))?)
    }
}

extern "C" fn on_block(engine: *mut uc_engine, address: u64, size: u32, hook: &BlockHook) {
    // SAFETY: the driver holds no borrow of the guest while the engine runs, and hooks do not nest.
    let guest = unsafe { &mut *hook.guest.as_ptr() };
    if !guest.count_block(address, size) {
        on_block_with_care(engine, address, size, hook);
    }
}

/// With the same signature as `on_block`, reaching it is a single jump.
#[cold]
#[inline(never)]
extern "C" fn on_block_with_care(_: *mut uc_engine, address: u64, size: u32, hook: &BlockHook) {
    hook.guest.borrow_mut().on_block(&mut hook.engine.clone(), address, size);
}
