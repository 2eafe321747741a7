#include "binary.h"

double __round_binary(uint64_t mantissa, long exponent, int precision) {
    if (mantissa == 0) return 0;
    // Every finite value is below 2^top, and is a multiple of 2^bottom.
    int top = precision == DOUBLE_PRECISION ? 1024 : 128, bottom = 3 - top - precision;
    int spare = __builtin_clzl(mantissa);
    mantissa <<= spare;
    exponent -= spare;

    bool subnormal = exponent + 64 - precision < bottom;
    long dropped = subnormal ? bottom - exponent : 64 - precision;
    if (dropped > 64) return range_error(0);
    if (subnormal && mantissa << (64 - dropped)) errno = ERANGE;
    mantissa = shift_rounding(mantissa, (int)dropped);
    exponent += dropped;
    if (exponent + precision + (long)(mantissa >> precision) > top) return range_error(INFINITY);
    // Both products are exact. One power of two alone could be out of range.
    int half = (int)exponent / 2;
    return (double)(int64_t)mantissa * power_of_two(half) * power_of_two((int)exponent - half);
}
