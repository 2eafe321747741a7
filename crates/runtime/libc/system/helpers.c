// Functions that gcc and clang call where x86-64's first instruction set has nothing better.
#include "../libc.h"

PUBLIC int __popcountdi2(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

PUBLIC int __clrsbdi2(int64_t value) {
    uint64_t bits = (uint64_t)(value < 0 ? ~value : value);
    return bits ? __builtin_clzl(bits) - 1 : 63;
}

PUBLIC double __powidf2(double base, int exponent) {
    double product = 1;
    for (unsigned left = exponent < 0 ? 0U - exponent : (unsigned)exponent; left; left /= 2, base *= base)
        if (left & 1) product *= base;
    return exponent < 0 ? 1 / product : product;
}
