//! Padding in code, which the processor may run through.

/// The `nop` of each length that the processor manuals recommend, and two longer ones that GNU as uses.
const NOPS: [&[u8]; 11] = [
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

/// From this many bytes on, padding starts with a jump over the rest.
const LONG: u64 = 8 * NOPS.len() as u64;

pub fn push(bytes: &mut Vec<u8>, size: u64) {
    let jump = jump_length(size);
    let rest = size - jump;
    match jump {
        0 => {}
        2 => bytes.extend([0xeb, rest as u8]),
        _ => bytes.extend([0xe9].into_iter().chain((rest as u32).to_le_bytes())),
    }
    bytes.extend(nops(rest).flatten());
}

/// The lengths of the instructions that run.
pub fn executed(size: u64) -> Vec<u8> {
    match jump_length(size) {
        0 => nops(size).map(|nop| nop.len() as u8).collect(),
        length => vec![length as u8],
    }
}

fn jump_length(size: u64) -> u64 {
    match size {
        ..LONG => 0,
        LONG..=129 => 2,
        _ => 5,
    }
}

/// The fewest instructions that pad `size` bytes.
fn nops(size: u64) -> impl Iterator<Item = &'static [u8]> {
    (0..size).step_by(NOPS.len()).map(move |done| NOPS[NOPS.len().min((size - done) as usize) - 1])
}
