// Signs, classes, order and neighbours.
#include "binary.h"

#include <float.h>

static inline int classify(double x, double smallest_normal) {
    if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : magnitude(x) < smallest_normal ? FP_SUBNORMAL : FP_NORMAL;
}

PUBLIC int __fpclassify(double x) { return classify(x, DBL_MIN); }
PUBLIC int __fpclassifyf(float x) { return classify(x, FLT_MIN); }

// 0 if they are equal, 1 if one is larger, and 2 if they have no order.
PUBLIC int __compare(double x, double y) { return isnan(x) || isnan(y) ? 2 : x != y; }

PUBLIC double fabs(double x) { return magnitude(x); }
PUBLIC double copysign(double x, double sign) { return with_sign(x, sign); }
PUBLIC double fmin(double x, double y) { return x < y || isnan(y) ? x : y; }
PUBLIC double fmax(double x, double y) { return x > y || isnan(y) ? x : y; }
PUBLIC double fdim(double x, double y) { return x <= y ? 0 : x - y; }
PUBLIC double nan(const char *payload) { return NAN; }

PUBLIC float fabsf(float x) { return __builtin_fabsf(x); }
PUBLIC float copysignf(float x, float sign) { return (float)with_sign(x, sign); }
PUBLIC float fminf(float x, float y) { return x < y || isnan(y) ? x : y; }
PUBLIC float fmaxf(float x, float y) { return x > y || isnan(y) ? x : y; }
PUBLIC float fdimf(float x, float y) { return x <= y ? 0 : x - y; }
PUBLIC float nanf(const char *payload) { return NAN; }

// Numbers of one sign are in the same order as their bits.
PUBLIC double nextafter(double x, double toward) {
    if (x == toward || isnan(x) || isnan(toward)) return x == toward ? toward : x + toward;
    if (x == 0) return with_sign(DBL_TRUE_MIN, toward);
    return from_bits(bits_of(x) + ((x < toward) == (x > 0) ? 1 : -1));
}

PUBLIC float nextafterf(float x, float toward) {
    if (x == toward || isnan(x) || isnan(toward)) return x == toward ? toward : x + toward;
    if (x == 0) return toward < 0 ? -FLT_TRUE_MIN : FLT_TRUE_MIN;
    union {
        float value;
        uint32_t bits;
    } both = {x};
    both.bits += (x < toward) == (x > 0) ? 1 : -1;
    return both.value;
}
