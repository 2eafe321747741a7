#include "binary.h"

// The exact remainder of |x| / |y|, by long division. Also says whether the quotient is odd.
static double rest_of(double x, double y, bool *odd) {
    *odd = false;
    if (magnitude(x) < magnitude(y)) return magnitude(x);
    struct binary a = decompose(x), b = decompose(y);
    for (int left = a.exponent - b.exponent; left > 0; left -= 10)
        a.mantissa = a.mantissa % b.mantissa << (left < 10 ? left : 10);
    *odd = a.mantissa / b.mantissa & 1;
    return __round_binary(a.mantissa % b.mantissa, b.exponent, DOUBLE_PRECISION);
}

static bool is_undefined(double x, double y) { return !isfinite(x) || isnan(y) || y == 0; }
static double undefined(double x, double y) { return isnan(x) || isnan(y) ? x + y : domain_error(); }

PUBLIC double fmod(double x, double y) {
    bool odd;
    return is_undefined(x, y) ? undefined(x, y) : with_sign(rest_of(x, y, &odd), x);
}

PUBLIC double remainder(double x, double y) {
    if (is_undefined(x, y)) return undefined(x, y);
    bool odd;
    double below = rest_of(x, y, &odd), above = magnitude(y) - below;
    return with_sign(1, x) * (above < below || (above == below && odd) ? -above : below);
}

PUBLIC float fmodf(float x, float y) { return (float)fmod(x, y); }
PUBLIC float remainderf(float x, float y) { return (float)remainder(x, y); }
