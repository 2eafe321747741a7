#include "wide.h"

PUBLIC double hypot(double x, double y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    x = magnitude(x), y = magnitude(y);
    if (!(x > 0 && y > 0)) return x + y;
    // Scaling keeps the squares in range.
    int field = exponent_field(x > y ? x : y), exponent = field == 0 ? -1022 : field > 2000 ? 1000 : field - 1023;
    x *= power_of_two(-exponent), y *= power_of_two(-exponent);
    return __round_scaled(__wide_sqrt(add(exact_product(x, x), exact_product(y, y))), exponent);
}

PUBLIC float hypotf(float x, float y) { return narrow(hypot(x, y)); }
