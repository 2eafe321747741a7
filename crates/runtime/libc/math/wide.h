// Numbers of about 106 bits, each the sum of two doubles. The functions of <math.h> work in these and round once at
// the end, so their results are nearly always the nearest double. Magnitudes must stay well inside a double's range.
#pragma once

#include "binary.h"

// `high` is the double nearest to the sum.
struct wide {
    double high, low;
};

#define WIDE_LN2 ((struct wide){0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56})
#define WIDE_PI ((struct wide){0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53})

static inline struct wide widen(double value) { return (struct wide){value, 0}; }
static inline struct wide negate(struct wide a) { return (struct wide){-a.high, -a.low}; }

// Exact when `factor` is a power of two.
static inline struct wide scale(struct wide a, double factor) { return (struct wide){a.high * factor, a.low * factor}; }

// The exact sum, when `large` is at least as large as `small`.
static inline struct wide ordered_sum(double large, double small) {
    double sum = large + small;
    return (struct wide){sum, large - sum + small};
}

static inline struct wide exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (struct wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

// The first 26 bits, so that the product of two halves is exact.
static inline double upper_half(double value) {
    double spread = value * (0x1p27 + 1);
    return spread - (spread - value);
}

static inline struct wide exact_product(double a, double b) {
    double product = a * b, a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1;
    return (struct wide){product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2};
}

static inline struct wide add(struct wide a, struct wide b) {
    struct wide sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

static inline struct wide add_double(struct wide a, double b) {
    struct wide sum = exact_sum(a.high, b);
    return ordered_sum(sum.high, sum.low + a.low);
}

static inline struct wide subtract_wide(struct wide a, struct wide b) { return add(a, negate(b)); }

struct wide __wide_multiply(struct wide a, struct wide b);
struct wide __wide_divide(struct wide a, struct wide b);
struct wide __wide_sqrt(struct wide a);
#define multiply __wide_multiply
#define divide __wide_divide

// e^x, for magnitudes below 2000, as a number between 0.9 and 2.1 that is to be multiplied by 2^*exponent.
struct wide __wide_exp(struct wide x, int *exponent);

// e^x - 1, for magnitudes below 100.
struct wide __wide_expm1(double x);

// For any finite x above zero.
struct wide __wide_log(struct wide x);

// For magnitudes of any size.
struct wide __wide_sin(struct wide x);

// Rounds a positive value × 2^exponent to a double. Sets `errno` if it is out of range.
double __round_scaled(struct wide value, int exponent);

// e^x as a double, for any x.
double __rounded_exp(struct wide x);
