//! The few system calls that a guest has. None of them reaches the host.

use crate::cpu::{Engine, RAX, RDI, RDX, RSI, Registers};
use crate::layout::PAGE;
use crate::memory::{Memory, Rights};
use crate::streams::{Input, Outputs};
use crate::{Fault, Options};

const READ: u64 = 0;
const WRITE: u64 = 1;
const MPROTECT: u64 = 10;
const BRK: u64 = 12;
const GETPID: u64 = 39;
const EXIT: u64 = 60;
const KILL: u64 = 62;
const GETTID: u64 = 186;
const TKILL: u64 = 200;
const CLOCK_GETTIME: u64 = 228;
const EXIT_GROUP: u64 = 231;
const TGKILL: u64 = 234;

const EBADF: i64 = -9;
const EFAULT: i64 = -14;
const EINVAL: i64 = -22;

/// The calls that people are likely to try, so that a refusal can name them.
#[rustfmt::skip]
const NAMES: &[(u64, &str)] = &[
    (2, "open"), (3, "close"), (4, "stat"), (5, "fstat"), (7, "poll"), (8, "lseek"), (9, "mmap"), (10, "mprotect"),
    (11, "munmap"), (13, "rt_sigaction"), (14, "rt_sigprocmask"), (16, "ioctl"), (19, "readv"), (20, "writev"),
    (21, "access"), (22, "pipe"), (32, "dup"), (35, "nanosleep"), (41, "socket"), (42, "connect"), (56, "clone"),
    (57, "fork"), (58, "vfork"), (59, "execve"), (61, "wait4"), (63, "uname"), (79, "getcwd"), (80, "chdir"),
    (82, "rename"), (83, "mkdir"), (85, "creat"), (87, "unlink"), (96, "gettimeofday"), (101, "ptrace"),
    (102, "getuid"), (158, "arch_prctl"), (201, "time"), (202, "futex"), (218, "set_tid_address"), (257, "openat"),
    (262, "newfstatat"), (263, "unlinkat"), (318, "getrandom"),
];

pub enum Reply {
    Value(i64),
    Exit(u8),
    Fault(Fault),
}

#[derive(Default)]
pub struct System {
    pub input: Input,
    pub outputs: Outputs,
    /// Instructions executed by earlier runs. The clock ticks one nanosecond for each.
    pub clock: u64,
}

/// Whether the system call about to be made can change the guest's memory.
pub fn changes_memory(engine: &Engine) -> bool {
    matches!(engine.get(RAX), READ | CLOCK_GETTIME)
}

impl System {
    /// Serves the call that the registers describe, `executed` instructions into this run.
    pub fn serve(&mut self, engine: &mut Engine, memory: &mut Memory, options: &Options, executed: u64) -> Reply {
        let [number, first, second, third] = [RAX, RDI, RSI, RDX].map(|register| engine.get(register));
        let refusal = || {
            let name = NAMES.iter().find(|(known, _)| *known == number).map(|(_, name)| name.to_string());
            Reply::Fault(Fault::SystemCall { number, name })
        };
        Reply::Value(match (number, first as u32) {
            (READ, 0) if !memory.has(second, third, true) => EFAULT,
            (READ, 0) => {
                let length = store(engine, memory, second, self.input.peek(third));
                self.input.position += length.max(0) as usize;
                length
            }
            (WRITE, 1 | 2) if !memory.has(second, third, false) => EFAULT,
            (WRITE, descriptor @ (1 | 2)) => {
                let stream = descriptor as usize - 1;
                let room = options.max_output - self.outputs.kept[stream].bytes.len();
                let mut bytes = vec![0; room.min(third as usize)];
                let _ = memory.read(engine, second, &mut bytes);
                self.outputs.add(stream, &bytes, third - bytes.len() as u64);
                third as i64
            }
            (READ | WRITE, _) => EBADF,
            (BRK, _) => memory.move_heap_end(first, options.max_heap) as i64,
            (MPROTECT, _) if first % PAGE != 0 => EINVAL,
            (MPROTECT, _) => {
                let rights = Rights { write: third & 2 != 0, execute: third & 4 != 0 };
                if third == 0 || !memory.protect_code(engine, first..first.saturating_add(second), rights) {
                    return refusal();
                }
                0
            }
            (CLOCK_GETTIME, _) => {
                let now = self.clock + executed;
                let time = [now / 1_000_000_000, now % 1_000_000_000].map(u64::to_le_bytes);
                store(engine, memory, second, time.as_flattened()).min(0)
            }
            (GETPID | GETTID, _) => 1,
            (EXIT | EXIT_GROUP, status) => return Reply::Exit(status as u8),
            (KILL | TKILL | TGKILL, _) => return Reply::Fault(Fault::Abort),
            _ => return refusal(),
        })
    }
}

fn store(engine: &mut Engine, memory: &mut Memory, address: u64, bytes: &[u8]) -> i64 {
    let stored = memory.has(address, bytes.len() as u64, true) && memory.write(engine, address, bytes).is_ok();
    if stored { bytes.len() as i64 } else { EFAULT }
}
