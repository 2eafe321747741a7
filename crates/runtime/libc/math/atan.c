// With c the multiple of 1/16 nearest to t, atan t = atan c + atan((t - c) / (1 + tc)).
#include "wide.h"

enum { STEPS = 16 };

// atan(i/16).
static const struct wide ARCTANGENTS[STEPS + 1] = {
    {0, 0}, {0x1.ff55bb72cfdeap-5, -0x1.c934d86d23f1dp-60},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59}, {0x1.7b97b4bce5b02p-3, 0x1.347b0b4f881cap-58},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57}, {0x1.362773707ebccp-2, -0x1.963a544b672d8p-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56}, {0x1.a64eec3cc23fdp-2, -0x1.24dec1b50b7ffp-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56}, {0x1.0657e94db30dp-1, -0x1.d5b495f6349e6p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58}, {0x1.345f01cce37bbp-1, 0x1.1021137c71102p-55},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56}, {0x1.5d58987169b18p-1, 0x1.0028e4bc5e7cap-57},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56}, {0x1.819d0b7158a4dp-1, -0x1.bf76229d3b917p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

// For t from 0 to 1.
static struct wide arctangent(struct wide t) {
    double step = nearest(t.high * STEPS), c = step / STEPS;
    struct wide u = divide(add_double(t, -c), add_double(multiply(t, widen(c)), 1));
    double z = u.high * u.high;
    double tail = u.high * z * (-1. / 3 + z * (1. / 5 + z * (-1. / 7 + z * (1. / 9 + z * (-1. / 11 + z * (1. / 13))))));
    return add(ARCTANGENTS[(int)step], ordered_sum(u.high, u.low + tail));
}

// The angle of a point, with the sign of y. The larger coordinate is of moderate size.
static double angle_of(struct wide y, struct wide x) {
    struct wide rise = signbit(y.high) ? negate(y) : y, run = signbit(x.high) ? negate(x) : x;
    struct wide angle = rise.high <= run.high ? arctangent(divide(rise, run))
                                              : subtract_wide(scale(WIDE_PI, 0.5), arctangent(divide(run, rise)));
    return with_sign((signbit(x.high) ? subtract_wide(WIDE_PI, angle) : angle).high, y.high);
}

PUBLIC double atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return x + y;
    if (isinf(x) || isinf(y)) return angle_of(widen(with_sign(isinf(y) != 0, y)), widen(with_sign(isinf(x) != 0, x)));
    if (y == 0) return with_sign(signbit(x) ? M_PI : 0, y);
    if (x > 0 && magnitude(y / x) < 0x1p-60) return y / x == 0 ? range_error(y / x) : y / x;
    double larger = magnitude(x) > magnitude(y) ? magnitude(x) : magnitude(y);
    double factor = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    return angle_of(widen(y * factor), widen(x * factor));
}

// The other side of a right triangle whose hypotenuse is 1.
static struct wide other_side(double x) { return __wide_sqrt(multiply(exact_sum(1, -x), exact_sum(1, x))); }

// glibc's NaN is positive here.
static double outside(double x) { return isnan(x) ? x : -domain_error(); }

PUBLIC double atan(double x) { return atan2(x, 1); }
PUBLIC double asin(double x) { return magnitude(x) <= 1 ? angle_of(widen(x), other_side(x)) : outside(x); }
PUBLIC double acos(double x) { return magnitude(x) <= 1 ? angle_of(other_side(x), widen(x)) : outside(x); }

PUBLIC float atan2f(float y, float x) { return narrow(atan2(y, x)); }
PUBLIC float atanf(float x) { return (float)atan(x); }
PUBLIC float asinf(float x) { return (float)asin(x); }
PUBLIC float acosf(float x) { return (float)acos(x); }
