#include "wide.h"

// Below TINY the odd functions round to x itself. Above LARGE, e^-x no longer shows beside e^x.
#define TINY 0x1p-30
#define LARGE 40

// e^|x| / 2.
static double half_exp(double x) {
    return isfinite(x) ? __rounded_exp(add_double(negate(WIDE_LN2), magnitude(x))) : magnitude(x);
}

PUBLIC double sinh(double x) {
    if (magnitude(x) < TINY) return x;
    if (!(magnitude(x) < LARGE)) return with_sign(half_exp(x), x);
    struct wide excess = __wide_expm1(magnitude(x));
    return with_sign(add(excess, divide(excess, add_double(excess, 1))).high / 2, x);
}

PUBLIC double cosh(double x) {
    if (!(magnitude(x) < LARGE)) return half_exp(x);
    struct wide power = add_double(__wide_expm1(magnitude(x)), 1);
    return add(power, divide(widen(1), power)).high / 2;
}

PUBLIC double tanh(double x) {
    if (!(magnitude(x) >= TINY)) return x;
    if (magnitude(x) > LARGE) return with_sign(1, x);
    struct wide excess = __wide_expm1(2 * magnitude(x));
    return with_sign(divide(excess, add_double(excess, 2)).high, x);
}

// log(x + sqrt(x² + offset)), for finite x.
static double log_of_sum(double x, double offset) {
    if (x > 0x1p100) return add(__wide_log(widen(x)), WIDE_LN2).high;
    return __wide_log(add_double(__wide_sqrt(add_double(exact_product(x, x), offset)), x)).high;
}

PUBLIC double asinh(double x) { return magnitude(x) < TINY || !isfinite(x) ? x : with_sign(log_of_sum(magnitude(x), 1), x); }
PUBLIC double acosh(double x) { return x < 1 ? domain_error() : isfinite(x) ? log_of_sum(x, -1) : x; }

PUBLIC double atanh(double x) {
    if (!(magnitude(x) >= TINY)) return x;
    if (magnitude(x) >= 1) return magnitude(x) == 1 ? range_error(x * INFINITY) : domain_error();
    return __wide_log(divide(exact_sum(1, x), exact_sum(1, -x))).high / 2;
}

PUBLIC float sinhf(float x) { return narrow(sinh(x)); }
PUBLIC float coshf(float x) { return narrow(cosh(x)); }
PUBLIC float tanhf(float x) { return (float)tanh(x); }
PUBLIC float asinhf(float x) { return (float)asinh(x); }
PUBLIC float acoshf(float x) { return (float)acosh(x); }
PUBLIC float atanhf(float x) { return (float)atanh(x); }
