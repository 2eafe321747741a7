// x × y + z with one rounding, worked out in 128-bit integers.
#include "binary.h"

// The value (high × 2^64 + low) × 2^exponent.
struct term {
    uint64_t high, low;
    int exponent;
};

// The product of two mantissas, moved up to just below 2^126.
static struct term product_of(struct binary a, struct binary b) {
    uint64_t x = a.mantissa << 10, y = b.mantissa << 10;
    uint64_t bottom = (x & UINT32_MAX) * (y & UINT32_MAX);
    uint64_t middle = (x >> 32) * (y & UINT32_MAX) + (x & UINT32_MAX) * (y >> 32) + (bottom >> 32);
    return (struct term){(x >> 32) * (y >> 32) + (middle >> 32), x * y, a.exponent + b.exponent - 20};
}

// The lowest bit remembers whether any bit that fell off was set.
static void shift_right(struct term *term, int count) {
    term->exponent += count;
    for (; count > 0 && (term->high || term->low > 1); count--) {
        term->low = term->high << 63 | term->low >> 1 | (term->low & 1);
        term->high >>= 1;
    }
}

static void negate_term(struct term *term) {
    term->low = -term->low;
    term->high = ~term->high + (term->low == 0);
}

static double fused(double x, double y, double z, int precision) {
    if (!isfinite(x) || !isfinite(y) || x == 0 || y == 0) return x * y + z;
    if (!isfinite(z)) return z;
    if (z == 0) return x * y;
    struct term sum = product_of(decompose(x), decompose(y)), addend = product_of(decompose(z), decompose(1));
    if (sum.exponent < addend.exponent)
        shift_right(&sum, addend.exponent - sum.exponent);
    else
        shift_right(&addend, sum.exponent - addend.exponent);

    if ((x < 0) != (y < 0)) negate_term(&sum);
    if (z < 0) negate_term(&addend);
    sum.low += addend.low;
    sum.high += addend.high + (sum.low < addend.low);
    bool negative = (int64_t)sum.high < 0;
    if (negative) negate_term(&sum);
    if (sum.high) shift_right(&sum, 64 - __builtin_clzl(sum.high));
    double result = __round_binary(sum.low, sum.exponent, precision);
    return negative ? -result : result;
}

PUBLIC double fma(double x, double y, double z) { return fused(x, y, z, DOUBLE_PRECISION); }
PUBLIC float fmaf(float x, float y, float z) { return (float)fused(x, y, z, FLOAT_PRECISION); }
