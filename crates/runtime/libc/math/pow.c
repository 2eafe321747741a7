#include "wide.h"

// By repeated squaring. It is quicker than a logarithm, and exact where the result is a tie between two doubles.
static double whole_power(double base, int exponent) {
    struct wide product = widen(1), square = widen(base);
    for (int left = exponent < 0 ? -exponent : exponent; left; left /= 2) {
        if (left & 1) product = multiply(product, square);
        if (left > 1) square = multiply(square, square);
    }
    return exponent < 0 ? divide(widen(1), product).high : product.high;
}

// For a base that is not negative and not 1.
static double positive_power(double x, double y) {
    bool grows = (x > 1) == (y > 0);
    if (isinf(x) || isinf(y)) return grows ? INFINITY : 0;
    if (x == 0) return grows ? range_error(INFINITY) : 0;
    if (magnitude(y) > 0x1p70) return range_error(grows ? INFINITY : 0);
    int bits = exponent_field(x) - 1023;
    if (magnitude(y) <= 64 && y == (int)y && (magnitude(bits) + 1) * magnitude(y) < 900) return whole_power(x, (int)y);
    return __rounded_exp(multiply(__wide_log(widen(x)), widen(y)));
}

PUBLIC double pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return x + y;
    bool is_huge = magnitude(y) >= 0x1p53;
    bool is_whole = is_huge || y == (double)(int64_t)y, is_odd = !is_huge && is_whole && ((int64_t)y & 1);
    if (x < 0 && isfinite(x) && !is_whole) return domain_error();
    double result = x == -1 ? 1 : positive_power(magnitude(x), y);
    return is_odd ? with_sign(result, x) : result;
}

PUBLIC double cbrt(double x) {
    if (x == 0 || !isfinite(x)) return x;
    return with_sign(__rounded_exp(divide(__wide_log(widen(magnitude(x))), widen(3))), x);
}

PUBLIC float powf(float x, float y) { return narrow(pow(x, y)); }
PUBLIC float cbrtf(float x) { return (float)cbrt(x); }
