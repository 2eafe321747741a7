#include "wide.h"

// Stirling's series is accurate enough from here on.
#define STIRLING_START 24

// log Γ(x), for x above zero.
static struct wide log_gamma_positive(double start) {
    // Γ(x) = Γ(x + 1) / x
    struct wide x = widen(start), divisor = widen(1);
    for (; x.high < STIRLING_START; x = add_double(x, 1)) divisor = multiply(divisor, x);

    const struct wide log_root_two_pi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
    double z = 1 / x.high / x.high;
    double tail = z * (-1. / 360 + z * (1. / 1260 + z * (-1. / 1680 + z * (1. / 1188 + z * (-691. / 360360 + z / 156)))));
    struct wide series = divide(add_double(divide(widen(1), widen(12)), tail), x);
    struct wide main_terms = subtract_wide(multiply(add_double(x, -0.5), __wide_log(x)), x);
    return subtract_wide(add(add(main_terms, log_root_two_pi), series), __wide_log(divisor));
}

static bool is_pole(double x) { return x <= 0 && (x < -0x1p52 || x == (double)(int64_t)x); }
static double sign_of_gamma(double x) { return x < 0 && (int64_t)x % 2 == 0 ? -1 : 1; }

// log |Γ(x)|, away from the poles.
static struct wide log_gamma(double x) {
    if (magnitude(x) < 0x1p-70) return negate(__wide_log(widen(magnitude(x))));
    if (x > 0) return log_gamma_positive(x);
    // Γ(x) Γ(-x) = -π / (x sin πx)
    struct wide sine = __wide_sin(multiply(WIDE_PI, widen(x - (double)(int64_t)x)));
    return subtract_wide(__wide_log(divide(WIDE_PI, multiply(sine, widen(x)))), log_gamma_positive(-x));
}

PUBLIC double lgamma(double x) {
    if (!isfinite(x)) return x * x;
    if (is_pole(x)) return range_error(INFINITY);
    // Beside the zeros at 1 and 2, Stirling's terms would cancel. Taylor's are -γ, ζ(2)/2, -ζ(3)/3 and ζ(4)/4.
    double d = x - (x < 1.5 ? 1 : 2);
    if (magnitude(d) < 0x1p-16) {
        double near_one =
            d * (-0.5772156649015329 + d * (0.8224670334241132 + d * (-0.40068563438653143 + d * 0.27058080842778454)));
        return d == 0 ? 0 : x < 1.5 ? near_one : near_one + log1p(d);
    }
    if (x < 0x1p900) return log_gamma(x).high;
    double result = x * add_double(__wide_log(widen(x)), -1).high;
    return isinf(result) ? range_error(result) : result;
}

PUBLIC double tgamma(double x) {
    if (x == 0) return range_error(1 / x);
    if (is_pole(x)) return -domain_error();
    if (!(x < 200)) return isfinite(x) ? range_error(INFINITY) : x;
    return sign_of_gamma(x) * __rounded_exp(log_gamma(x));
}

PUBLIC float lgammaf(float x) { return narrow(lgamma(x)); }
PUBLIC float tgammaf(float x) { return narrow(tgamma(x)); }
