#include "wide.h"

struct wide __wide_multiply(struct wide a, struct wide b) {
    struct wide product = exact_product(a.high, b.high);
    return ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

struct wide __wide_divide(struct wide a, struct wide b) {
    double guess = a.high / b.high;
    struct wide product = exact_product(guess, b.high);
    return ordered_sum(guess, (a.high - product.high - product.low + a.low - guess * b.low) / b.high);
}

struct wide __wide_sqrt(struct wide a) {
    if (a.high == 0) return a;
    double guess = __builtin_sqrt(a.high);
    struct wide square = exact_product(guess, guess);
    return ordered_sum(guess, (a.high - square.high - square.low + a.low) / (2 * guess));
}

double __round_scaled(struct wide value, int exponent) {
    if (exponent > -900 && exponent < 900) return value.high * power_of_two(exponent);
    // Near the ends of the range fewer bits may be kept, and then the side on which `low` lies breaks a tie.
    struct binary parts = decompose(value.high);
    uint64_t mantissa = (parts.mantissa << 2) + (value.low > 0) - (value.low < 0);
    return __round_binary(mantissa, parts.exponent - 2 + exponent, DOUBLE_PRECISION);
}
