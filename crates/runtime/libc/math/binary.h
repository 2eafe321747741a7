// The bits of a double.
#pragma once

#include "../libc.h"

#include <errno.h>
#include <math.h>

#define SIGN_BIT (1UL << 63)
#define FRACTION_MASK ((1UL << 52) - 1)

// The bits in a mantissa.
enum { FLOAT_PRECISION = 24, DOUBLE_PRECISION = 53 };

union double_bits {
    double value;
    uint64_t bits;
};

static inline uint64_t bits_of(double value) {
    union double_bits both;
    both.value = value;
    return both.bits;
}

static inline double from_bits(uint64_t bits) {
    union double_bits both;
    both.bits = bits;
    return both.value;
}

static inline int exponent_field(double value) { return (int)(bits_of(value) >> 52 & 0x7ff); }
static inline double magnitude(double value) { return __builtin_fabs(value); }

static inline double with_sign(double value, double sign) {
    return from_bits((bits_of(value) & ~SIGN_BIT) | (bits_of(sign) & SIGN_BIT));
}

// For exponents from -1022 to 1023.
static inline double power_of_two(int exponent) { return from_bits((uint64_t)(exponent + 1023) << 52); }

// The nearest whole number, for magnitudes below 2^51. The sum has no bits left for a fraction.
static inline double nearest(double value) { return value + 0x1.8p52 - 0x1.8p52; }

// The value mantissa × 2^exponent.
struct binary {
    uint64_t mantissa;
    int exponent;
};

// The magnitude of a finite value that is not zero, with a mantissa of exactly 53 bits.
static inline struct binary decompose(double value) {
    uint64_t fraction = bits_of(value) & FRACTION_MASK;
    if (exponent_field(value)) return (struct binary){fraction | 1UL << 52, exponent_field(value) - 1075};
    int shift = __builtin_clzl(fraction) - 11;
    return (struct binary){fraction << shift, -1074 - shift};
}

// Shifts right by 1 to 64 bits, rounding to the nearest and ties to even.
static inline uint64_t shift_rounding(uint64_t value, int count) {
    uint64_t kept = value >> 1 >> (count - 1), dropped = value << (64 - count);
    return kept + (dropped > SIGN_BIT || (dropped == SIGN_BIT && kept & 1));
}

// Rounds mantissa × 2^exponent, once, to a double or a float. Sets `errno` if it is out of range.
double __round_binary(uint64_t mantissa, long exponent, int precision);

static inline double range_error(double result) {
    errno = ERANGE;
    return result;
}

// x86 makes negative NaNs, which printf shows as "-nan".
static inline double domain_error(void) {
    errno = EDOM;
    return -(double)NAN;
}

// The float functions work in double, and round through this.
static inline float narrow(double value) {
    float result = (float)value;
    if (result != value && (result == 0 || isinf(result))) errno = ERANGE;
    return result;
}
