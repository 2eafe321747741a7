// e^x = 2^(n/32) × e^r, where n is whole and r is so small that a short Taylor series is enough.
#include "wide.h"

enum { STEPS = 32 };

// 2^(i/32).
static const struct wide POWERS[STEPS] = {
    {0x1p+0, 0}, {0x1.059b0d3158574p+0, 0x1.d73e2a475b465p-55},
    {0x1.0b5586cf9890fp+0, 0x1.8a62e4adc610bp-54}, {0x1.11301d0125b51p+0, -0x1.6c51039449b3ap-54},
    {0x1.172b83c7d517bp+0, -0x1.19041b9d78a76p-55}, {0x1.1d4873168b9aap+0, 0x1.e016e00a2643cp-54},
    {0x1.2387a6e756238p+0, 0x1.9b07eb6c70573p-54}, {0x1.29e9df51fdee1p+0, 0x1.612e8afad1255p-55},
    {0x1.306fe0a31b715p+0, 0x1.6f46ad23182e4p-55}, {0x1.371a7373aa9cbp+0, -0x1.63aeabf42eae2p-54},
    {0x1.3dea64c123422p+0, 0x1.ada0911f09ebcp-55}, {0x1.44e086061892dp+0, 0x1.89b7a04ef80dp-59},
    {0x1.4bfdad5362a27p+0, 0x1.d4397afec42e2p-56}, {0x1.5342b569d4f82p+0, -0x1.07abe1db13cadp-55},
    {0x1.5ab07dd485429p+0, 0x1.6324c054647adp-54}, {0x1.6247eb03a5585p+0, -0x1.383c17e40b497p-54},
    {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54}, {0x1.71f75e8ec5f74p+0, -0x1.16e4786887a99p-55},
    {0x1.7a11473eb0187p+0, -0x1.41577ee04992fp-55}, {0x1.82589994cce13p+0, -0x1.d4c1dd41532d8p-54},
    {0x1.8ace5422aa0dbp+0, 0x1.6e9f156864b27p-54}, {0x1.93737b0cdc5e5p+0, -0x1.75fc781b57ebcp-57},
    {0x1.9c49182a3f09p+0, 0x1.c7c46b071f2bep-56}, {0x1.a5503b23e255dp+0, -0x1.d2f6edb8d41e1p-54},
    {0x1.ae89f995ad3adp+0, 0x1.7a1cd345dcc81p-54}, {0x1.b7f76f2fb5e47p+0, -0x1.5584f7e54ac3bp-56},
    {0x1.c199bdd85529cp+0, 0x1.11065895048ddp-55}, {0x1.cb720dcef9069p+0, 0x1.503cbd1e949dbp-56},
    {0x1.d5818dcfba487p+0, 0x1.2ed02d75b3707p-55}, {0x1.dfc97337b9b5fp+0, -0x1.1a5cd4f184b5cp-54},
    {0x1.ea4afa2a490dap+0, -0x1.e9c23179c2893p-54}, {0x1.f50765b6e454p+0, 0x1.9d3e12dd8a18bp-54},
};

// Finds n, and returns e^r - 1.
static struct wide reduce(struct wide x, int *steps) {
    // ln 2 / 32 in two parts. The first has 32 bits, so its product with n is exact.
    const double step_high = 0x1.62e42feep-6, step_low = 0x1.a39ef35793c76p-38;
    double n = nearest(x.high * (STEPS / M_LN2));
    *steps = (int)n;
    struct wide r = exact_sum(x.high - n * step_high, x.low - n * step_low);
    double t = r.high;
    double tail = 1. / 6 + t * (1. / 24 + t * (1. / 120 + t * (1. / 720 + t * (1. / 5040 + t * (1. / 40320)))));
    return ordered_sum(t, r.low + t * (r.low + t * (0.5 + t * tail)));
}

static struct wide rebuild(int steps, struct wide excess) {
    struct wide power = POWERS[steps & (STEPS - 1)];
    return add(power, multiply(power, excess));
}

struct wide __wide_exp(struct wide x, int *exponent) {
    int steps;
    struct wide excess = reduce(x, &steps);
    *exponent = steps >> 5;
    return rebuild(steps, excess);
}

struct wide __wide_expm1(double x) {
    int steps;
    struct wide excess = reduce(widen(x), &steps);
    return steps == 0 ? excess : add_double(scale(rebuild(steps, excess), power_of_two(steps >> 5)), -1);
}

double __rounded_exp(struct wide x) {
    if (magnitude(x.high) > 800) return range_error(x.high > 0 ? INFINITY : 0);
    int exponent;
    struct wide value = __wide_exp(x, &exponent);
    return __round_scaled(value, exponent);
}

static double exponential(double x, struct wide log_of_base) {
    if (!isfinite(x)) return x < 0 ? 0 : x;
    return __rounded_exp(magnitude(x) > 2000 ? widen(x) : multiply(widen(x), log_of_base));
}

PUBLIC double exp(double x) { return isfinite(x) ? __rounded_exp(widen(x)) : x < 0 ? 0 : x; }
PUBLIC double exp2(double x) { return exponential(x, WIDE_LN2); }

// clang turns pow(10, x) into this.
PUBLIC double exp10(double x) { return exponential(x, (struct wide){0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}); }

PUBLIC double expm1(double x) {
    if (!(magnitude(x) < 100)) return x < 0 ? -1 : exp(x);
    return x == 0 ? x : __wide_expm1(x).high;
}

PUBLIC float expf(float x) { return narrow(exp(x)); }
PUBLIC float exp2f(float x) { return narrow(exp2(x)); }
PUBLIC float exp10f(float x) { return narrow(exp10(x)); }
PUBLIC float expm1f(float x) { return narrow(expm1(x)); }
