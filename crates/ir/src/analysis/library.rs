//! What the C standard promises about its library's functions.

use super::summary::{Reach, Summary};
use crate::{Function, Linkage};

/// The summary of a standard function, by its name.
pub(super) fn summary(declaration: &Function) -> Option<Summary> {
    let through = |params: u32| Reach { params, param_classes: if params == 0 { 0 } else { !0 }, ..Reach::NOTHING };
    // Each of the three has a bit per parameter. A pointer that is returned counts as captured.
    let touches = |reads: u32, writes: u32, captures: u32| Summary {
        reads: through(reads),
        writes: through(writes),
        captures,
        is_library: true,
        ..Summary::default()
    };
    // These reach whatever has escaped, but never call back into the program.
    let escaped = Reach { globals: 0, ..Reach::EVERYTHING };
    let input_output = Summary { reads: escaped, writes: escaped, has_side_effects: true, ..touches(0, 0, 0) };
    let summary = match declaration.name.as_str() {
        "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "sqrt" | "sqrtf" | "floor" | "floorf" | "ceil" | "ceilf" => {
            touches(0, 0, 0)
        }
        "trunc" | "round" | "fmin" | "fmax" | "copysign" | "sin" | "cos" | "atan" => touches(0, 0, 0),
        "strlen" | "strnlen" => touches(0b1, 0, 0),
        "strcmp" | "strncmp" | "memcmp" | "strspn" | "strcspn" => touches(0b11, 0, 0),
        "strchr" | "strrchr" | "memchr" | "strstr" => touches(0b11, 0, 0b1),
        "memcpy" | "memmove" | "strcpy" | "strncpy" => touches(0b10, 0b1, 0b1),
        "strcat" | "strncat" => touches(0b11, 0b1, 0b1),
        "memset" => touches(0, 0b1, 0b1),
        "malloc" | "calloc" => Summary { allocates: true, has_side_effects: true, ..touches(0, 0, 0) },
        "free" => Summary { has_side_effects: true, ..touches(0, 0b1, 0) },
        "printf" | "puts" | "putchar" | "getchar" => input_output,
        "abort" | "exit" | "_Exit" => Summary { never_returns: true, is_library: true, ..Summary::UNKNOWN },
        _ => return None,
    };
    (declaration.linkage != Linkage::Weak).then_some(summary)
}
