#include "wide.h"

// The series serves below this, and the continued fraction above.
#define SPLIT 2

// e^(-x²) / √π × factor, as for __wide_exp.
static struct wide gaussian_times(double x, struct wide factor, int *exponent) {
    const struct wide one_over_root_pi = {0x1.20dd750429b6dp-1, 0x1.1ae3a914fed8p-57};
    return multiply(multiply(__wide_exp(negate(exact_product(x, x)), exponent), one_over_root_pi), factor);
}

// erf x = 2 e^(-x²) / √π × (x + 2x³/3 + 4x⁵/(3·5) + ...)
static struct wide erf_by_series(double x) {
    struct wide ratio = exact_product(2 * x, x), term = widen(x), sum = term;
    for (double odd = 3; magnitude(term.high) > magnitude(x) * 0x1p-70; odd += 2) {
        term = divide(multiply(term, ratio), widen(odd));
        sum = add(sum, term);
    }
    int exponent;
    struct wide half = gaussian_times(x, sum, &exponent);
    return scale(half, power_of_two(exponent + 1));
}

// erfc x = e^(-x²) / √π / (x + (1/2) / (x + (2/2) / (x + (3/2) / ...))), for x from SPLIT to 30.
static struct wide erfc_by_fraction(double x, int *exponent) {
    struct wide denominator = widen(x);
    for (int depth = 14 + (int)(300 / (x * x)); depth > 0; depth--)
        denominator = add_double(divide(widen(depth / 2.), denominator), x);
    return gaussian_times(x, divide(widen(1), denominator), exponent);
}

static struct wide wide_erf(double x) {
    if (magnitude(x) < SPLIT) return erf_by_series(x);
    if (magnitude(x) > 7) return widen(with_sign(1, x));
    int exponent;
    struct wide tail = erfc_by_fraction(magnitude(x), &exponent);
    return scale(add_double(scale(tail, power_of_two(exponent)), -1), x < 0 ? 1 : -1);
}

PUBLIC double erf(double x) { return magnitude(x) > 0x1p-900 ? wide_erf(x).high : x * M_2_SQRTPI; }

PUBLIC double erfc(double x) {
    if (isnan(x)) return x;
    if (x < SPLIT) return add_double(negate(wide_erf(x)), 1).high;
    if (x > 30) return isinf(x) ? 0 : range_error(0);
    int exponent;
    struct wide tail = erfc_by_fraction(x, &exponent);
    return __round_scaled(tail, exponent);
}

PUBLIC float erff(float x) { return (float)erf(x); }
PUBLIC float erfcf(float x) { return narrow(erfc(x)); }
