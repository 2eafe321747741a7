#include "binary.h"

static inline bool has_exponent(double x) { return x != 0 && isfinite(x); }

static double scaled(double x, int exponent, int precision) {
    if (!has_exponent(x)) return x;
    struct binary parts = decompose(x);
    return with_sign(__round_binary(parts.mantissa, (long)parts.exponent + exponent, precision), x);
}

PUBLIC double ldexp(double x, int exponent) { return scaled(x, exponent, DOUBLE_PRECISION); }
PUBLIC double scalbn(double x, int exponent) { return scaled(x, exponent, DOUBLE_PRECISION); }

PUBLIC double frexp(double x, int *exponent) {
    *exponent = has_exponent(x) ? decompose(x).exponent + 53 : 0;
    return scaled(x, -*exponent, DOUBLE_PRECISION);
}

PUBLIC int ilogb(double x) { return has_exponent(x) ? decompose(x).exponent + 52 : isinf(x) ? INT32_MAX : FP_ILOGB0; }
PUBLIC double logb(double x) { return has_exponent(x) ? ilogb(x) : x == 0 ? -INFINITY : x * x; }

PUBLIC float ldexpf(float x, int exponent) { return (float)scaled(x, exponent, FLOAT_PRECISION); }
PUBLIC float scalbnf(float x, int exponent) { return (float)scaled(x, exponent, FLOAT_PRECISION); }
PUBLIC float frexpf(float x, int *exponent) { return (float)frexp(x, exponent); }
PUBLIC int ilogbf(float x) { return ilogb(x); }
PUBLIC float logbf(float x) { return (float)logb(x); }
