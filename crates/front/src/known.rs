//! The attributes, builtins and library functions that the front end knows by name.

use crate::operator::BinaryOp;
use crate::types::{IntKind, Type};

/// Answers `__has_attribute`.
pub fn is_attribute(name: &str) -> bool {
    attribute(name).is_some_and(|kind| kind != AttributeKind::Refused)
}

/// Answers `__has_builtin`.
pub fn is_builtin(name: &str) -> bool {
    let takes_a_type = matches!(name, "__builtin_va_arg" | "__builtin_offsetof" | "__builtin_types_compatible_p");
    takes_a_type || builtin(name).is_some() || name.strip_prefix("__builtin_").and_then(library_function).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    Aligned,
    /// `_Alignas`, which unlike `aligned` may never lower an alignment.
    Alignas,
    AlwaysInline,
    Cold,
    Const,
    Constructor,
    Destructor,
    Format,
    GnuInline,
    Hot,
    Malloc,
    MayAlias,
    Noinline,
    Noreturn,
    Packed,
    Pure,
    Section,
    Unavailable,
    Used,
    Weak,
    /// A program means the same without it.
    Ignored,
    /// It would change what the program means, and we do not implement it.
    Refused,
}

pub fn attribute(name: &str) -> Option<AttributeKind> {
    use AttributeKind::*;
    Some(match name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name) {
        "aligned" => Aligned,
        "always_inline" => AlwaysInline,
        "cold" => Cold,
        "const" => Const,
        "constructor" => Constructor,
        "destructor" => Destructor,
        "format" => Format,
        "gnu_inline" => GnuInline,
        "hot" => Hot,
        "malloc" => Malloc,
        "may_alias" => MayAlias,
        "noinline" | "noipa" => Noinline,
        "noreturn" | "_Noreturn" => Noreturn,
        "packed" => Packed,
        "pure" => Pure,
        "section" => Section,
        "unavailable" => Unavailable,
        "used" | "retain" | "externally_visible" => Used,
        "weak" => Weak,
        other if IGNORED_ATTRIBUTES.split(' ').any(|name| name == other) => Ignored,
        other if REFUSED_ATTRIBUTES.split(' ').any(|name| name == other) => Refused,
        _ => return None,
    })
}

const IGNORED_ATTRIBUTES: &str = "unused maybe_unused fallthrough nodiscard deprecated nonnull nothrow leaf access \
    alloc_align alloc_size artificial assume_aligned cdecl stdcall fastcall regparm sysv_abi designated_init error \
    warning flatten format_arg no_instrument_function no_sanitize no_sanitize_address no_stack_protector noclone \
    nocommon nonstring noplt optimize reproducible unsequenced returns_nonnull sentinel target visibility \
    warn_unused_result gcc_struct";

const REFUSED_ATTRIBUTES: &str = "alias cleanup common ext_vector_type ifunc interrupt mode \
    ms_abi ms_struct naked returns_twice scalar_storage_order transparent_union vector_size weakref";

/// A builtin that is called like a function, but is not one of the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinName {
    Alloca,
    AssumeAligned,
    Bits(BitQuery, Type),
    ChooseExpr,
    Classify(FloatClass),
    ConstantP,
    Expect,
    FloatAbs(Type),
    Infinity(Type),
    Nan(Type),
    ObjectSize,
    /// With the type of all three operands, if the name fixes it.
    Overflow(BinaryOp, Option<Type>),
    Prefetch,
    RuntimeConstant,
    SquareRoot(Type),
    Trap,
    Unreachable,
    VaCopy,
    VaEnd,
    VaStart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitQuery {
    ByteSwap,
    FirstSet,
    LeadingSignBits,
    LeadingZeros,
    Parity,
    PopCount,
    TrailingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatClass {
    Finite,
    Infinite,
    Nan,
    Negative,
}

pub fn builtin(name: &str) -> Option<BuiltinName> {
    use BuiltinName::*;
    Some(match name.strip_prefix("__builtin_")? {
        "alloca" => Alloca,
        "assume_aligned" => AssumeAligned,
        "bswap16" => Bits(BitQuery::ByteSwap, Type::int(IntKind::UnsignedShort)),
        "bswap32" => Bits(BitQuery::ByteSwap, Type::UNSIGNED),
        "bswap64" => Bits(BitQuery::ByteSwap, Type::UNSIGNED_LONG),
        "choose_expr" => ChooseExpr,
        "constant_p" => ConstantP,
        "expect" | "expect_with_probability" => Expect,
        "fabs" => FloatAbs(Type::DOUBLE),
        "fabsf" => FloatAbs(Type::FLOAT),
        "inf" | "huge_val" => Infinity(Type::DOUBLE),
        "inff" | "huge_valf" => Infinity(Type::FLOAT),
        "isfinite" => Classify(FloatClass::Finite),
        "isinf" => Classify(FloatClass::Infinite),
        "isnan" => Classify(FloatClass::Nan),
        "signbit" => Classify(FloatClass::Negative),
        "nan" => Nan(Type::DOUBLE),
        "nanf" => Nan(Type::FLOAT),
        "object_size" | "dynamic_object_size" => ObjectSize,
        "prefetch" => Prefetch,
        "runtime_constant" => RuntimeConstant,
        "sqrt" => SquareRoot(Type::DOUBLE),
        "sqrtf" => SquareRoot(Type::FLOAT),
        "trap" => Trap,
        "unreachable" => Unreachable,
        "va_copy" => VaCopy,
        "va_end" => VaEnd,
        "va_start" => VaStart,
        other => return bit_builtin(other).or_else(|| overflow_builtin(other)),
    })
}

fn bit_builtin(name: &str) -> Option<BuiltinName> {
    use BitQuery::*;
    let stems = [
        ("clz", LeadingZeros),
        ("ctz", TrailingZeros),
        ("popcount", PopCount),
        ("parity", Parity),
        ("ffs", FirstSet),
        ("clrsb", LeadingSignBits),
    ];
    let (suffix, query) = after_stem(name, &stems)?;
    Some(BuiltinName::Bits(query, sized_type(suffix, false)?))
}

fn overflow_builtin(name: &str) -> Option<BuiltinName> {
    let stems = [("add", BinaryOp::Add), ("sub", BinaryOp::Subtract), ("mul", BinaryOp::Multiply)];
    let name = name.strip_suffix("_overflow")?;
    if let Some(("", op)) = after_stem(name, &stems) {
        return Some(BuiltinName::Overflow(op, None));
    }
    let (rest, is_signed) = after_stem(name, &[("s", true), ("u", false)])?;
    let (suffix, op) = after_stem(rest, &stems)?;
    Some(BuiltinName::Overflow(op, Some(sized_type(suffix, is_signed)?)))
}

fn after_stem<'a, T: Copy>(name: &'a str, stems: &[(&str, T)]) -> Option<(&'a str, T)> {
    stems.iter().find_map(|&(stem, meaning)| Some((name.strip_prefix(stem)?, meaning)))
}

fn sized_type(suffix: &str, is_signed: bool) -> Option<Type> {
    let kinds = match suffix {
        "" => [IntKind::UnsignedInt, IntKind::Int],
        "l" => [IntKind::UnsignedLong, IntKind::Long],
        "ll" => [IntKind::UnsignedLongLong, IntKind::LongLong],
        _ => return None,
    };
    Some(Type::int(kinds[usize::from(is_signed)]))
}

/// The signature that gcc assumes for a library function that is called undeclared or as `__builtin_NAME`.
///
/// The first letter is the result and the rest are parameters: `v`oid, `i`nt, `l`ong, `L`ong long, si`z`e_t, `f`loat,
/// `d`ouble, void `p`ointer and char `s`tring (capital if const), and `.` for `...`.
pub fn library_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "abort" => "v",
        "exit" | "_Exit" => "vi",
        "abs" | "putchar" | "toupper" | "tolower" | "isdigit" | "isalpha" | "isspace" => "ii",
        "labs" => "ll",
        "llabs" => "LL",
        "malloc" => "pz",
        "calloc" | "aligned_alloc" => "pzz",
        "realloc" => "ppz",
        "free" => "vp",
        "memcpy" | "memmove" => "ppPz",
        "memset" => "ppiz",
        "memcmp" => "iPPz",
        "memchr" => "pPiz",
        "strlen" => "zS",
        "strcmp" => "iSS",
        "strncmp" => "iSSz",
        "strcpy" | "strcat" => "ssS",
        "strncpy" | "strncat" => "ssSz",
        "strchr" | "strrchr" => "sSi",
        "strstr" | "strpbrk" => "sSS",
        "strspn" | "strcspn" => "zSS",
        "strdup" => "sS",
        "puts" => "iS",
        "printf" | "scanf" => "iS.",
        "sprintf" => "isS.",
        "sscanf" => "iSS.",
        "snprintf" => "iszS.",
        "sqrt" | "cbrt" | "fabs" | "floor" | "ceil" | "round" | "trunc" | "sin" | "cos" | "tan" | "asin" | "acos" => {
            "dd"
        }
        "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "log" | "log2" | "log10" => "dd",
        "pow" | "fmod" | "atan2" | "hypot" | "fmin" | "fmax" | "copysign" => "ddd",
        "sqrtf" | "fabsf" | "floorf" | "ceilf" | "roundf" | "truncf" | "sinf" | "cosf" | "expf" | "logf" => "ff",
        "powf" | "fmodf" | "fminf" | "fmaxf" | "copysignf" => "fff",
        _ => return None,
    })
}

/// The header that declares a name which beginners often use without it.
pub fn header_of(name: &str) -> Option<&'static str> {
    const HEADERS: [(&str, &str); 11] = [
        ("stddef.h", "NULL size_t ptrdiff_t wchar_t offsetof"),
        ("stdio.h", "printf fprintf sprintf snprintf scanf sscanf puts fputs fgets putchar getchar FILE EOF"),
        ("stdio.h", "stdin stdout stderr fflush"),
        ("stdlib.h", "malloc calloc realloc free exit abort abs labs atoi qsort rand srand strtol RAND_MAX"),
        ("string.h", "memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy strcat strchr strstr"),
        ("stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t SIZE_MAX"),
        ("limits.h", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX CHAR_BIT"),
        ("math.h", "sqrt pow fabs floor ceil sin cos tan exp log M_PI INFINITY"),
        ("ctype.h", "isdigit isalpha isalnum isspace isupper islower toupper tolower"),
        ("stdarg.h", "va_list va_start va_arg va_end"),
        ("assert.h", "assert"),
    ];
    HEADERS.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|(header, _)| *header)
}

/// The unsupported feature that an undeclared name belongs to.
pub fn refused_feature(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "constexpr" => "`constexpr`",
        "__label__" => "`__label__`",
        "_BitInt" => "`_BitInt`",
        "__real__" | "__imag__" | "__builtin_complex" => "`_Complex`",
        "setjmp" | "longjmp" | "__builtin_setjmp" | "__builtin_longjmp" => "`setjmp`",
        "thread_local" => "thread-local storage",
        _ if starts(&["__atomic_", "__sync_"]) => "atomic access",
        _ if starts(&["__builtin_ia32_", "_mm_", "_mm256_", "__m128", "__m256"]) => "the use of vector intrinsics",
        _ if starts(&["_Float", "_Decimal", "__float128"]) => "a floating type other than `float` and `double`",
        _ => return None,
    })
}
