// An angle is first reduced to some quarter turns and a rest of at most π/4. The rest is a + d, where a is a multiple
// of 1/16 whose sine and cosine are in a table, and d is so small that short Taylor series are enough.
#include "wide.h"

enum { STEPS = 16 };

// sin(i/16) and cos(i/16).
static const struct wide SINES[] = {
    {0, 0}, {0x1.ffaaaeeed4edbp-5, -0x1.2d16d32684b69p-59},
    {0x1.feaaeee86ee36p-4, -0x1.afcb2bcc6f03bp-59}, {0x1.7dc102fbaf2b5p-3, 0x1.5ab50e23c97c3p-59},
    {0x1.faaeed4f31577p-3, -0x1.15d88508e32b8p-57}, {0x1.3ad129769d3d8p-2, 0x1.03d550487839ap-63},
    {0x1.7710255764214p-2, -0x1.6ead7314bb6cep-57}, {0x1.b1d8305321617p-2, -0x1.ae242cb99f519p-56},
    {0x1.eaee8744b05fp-2, -0x1.789b43c9b027dp-58}, {0x1.110d0c4b69c3bp-1, 0x1.d918998809981p-55},
    {0x1.2b91dea88421ep-1, -0x1.fa371db216abp-55}, {0x1.44eb381cf386bp-1, -0x1.3ed6c1e6a5505p-55},
    {0x1.5cffc16bf8f0dp-1, 0x1.96cb370eb578ap-55}, {0x1.73b7680dea578p-1, -0x1.2248306dc12a2p-56},
};
static const struct wide COSINES[] = {
    {0x1p+0, 0}, {0x1.ff0015549f4d3p-1, 0x1.328387b99426fp-55},
    {0x1.fc015527d5bd3p-1, 0x1.b68f35094efb8p-55}, {0x1.f706bdf9ece1cp-1, -0x1.698c80c36dcb4p-55},
    {0x1.f01549f7deea1p-1, 0x1.d3c1e99e5cafdp-55}, {0x1.e733ea0193d4p-1, -0x1.6428b3546ce13p-55},
    {0x1.dc6b7eb995912p-1, 0x1.4b364776dcd35p-58}, {0x1.cfc6cfa52ad9fp-1, 0x1.8b5b5508f2a0dp-55},
    {0x1.c1528065b7d5p-1, -0x1.892111312e828p-55}, {0x1.b11d04162a4c6p-1, 0x1.1dd561efbc0c2p-56},
    {0x1.9f368ed912f85p-1, -0x1.1d200c5791606p-55}, {0x1.8bb105a5dc9p-1, 0x1.863e03e9474c1p-55},
    {0x1.769fec655211fp-1, -0x1.827d5cf8c68c5p-57}, {0x1.6018526f563dfp-1, 0x1.46ca5e0e432dp-55},
};

// The bits of 2/π, starting 64 places before the point.
static const uint32_t TWO_OVER_PI[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
};

struct angle {
    int quarters;
    struct wide rest;
};

// Multiplies by 2/π in integers, using only the bits of 2/π that affect the result modulo 4. So it stays accurate for
// the largest doubles (Payne and Hanek, 1983).
static struct angle reduce(double x) {
    if (magnitude(x) <= M_PI_4) return (struct angle){0, widen(x)};
    enum { LIMBS = 6 };
    struct binary parts = decompose(x);
    int first_bit = parts.exponent + 62, shift = first_bit % 32;
    const uint32_t *words = TWO_OVER_PI + first_bit / 32;
    // The product, most significant limb first, has two bits before its point.
    uint32_t product[LIMBS];
    uint64_t carry = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        uint64_t limb = (uint32_t)(((uint64_t)words[i] << 32 | words[i + 1]) >> (32 - shift));
        uint64_t low = limb * (uint32_t)parts.mantissa + (uint32_t)carry;
        product[i] = (uint32_t)low;
        carry = (low >> 32) + (carry >> 32) + limb * (parts.mantissa >> 32);
    }
    uint32_t quarters = (product[0] + (1U << 29)) >> 30;
    double weight = 0x1p-30;
    struct wide fraction = widen((int32_t)(product[0] - (quarters << 30)) * weight);
    for (int i = 1; i < LIMBS - 1; i++) fraction = add_double(fraction, product[i] * (weight *= 0x1p-32));
    struct wide rest = multiply(fraction, scale(WIDE_PI, 0.5));
    return x < 0 ? (struct angle){-(int)quarters, negate(rest)} : (struct angle){(int)quarters, rest};
}

static struct wide sine(struct angle angle) {
    double step = nearest(angle.rest.high * STEPS);
    struct wide d = exact_sum(angle.rest.high - step / STEPS, angle.rest.low);
    int index = (int)magnitude(step);
    struct wide sine_a = step < 0 ? negate(SINES[index]) : SINES[index], cosine_a = COSINES[index];
    // A quarter turn later, the sine is the cosine.
    struct wide value = angle.quarters & 1 ? cosine_a : sine_a, slope = angle.quarters & 1 ? negate(sine_a) : cosine_a;

    double z = d.high * d.high;
    double cosine_tail = z * (-1. / 2 + z * (1. / 24 + z * (-1. / 720 + z * (1. / 40320)))) - d.high * d.low;
    double sine_tail = d.high * z * (-1. / 6 + z * (1. / 120 + z * (-1. / 5040 + z * (1. / 362880))));
    struct wide sum = add(value, multiply(slope, d));
    sum = ordered_sum(sum.high, sum.low + (value.high * cosine_tail + slope.high * sine_tail));
    return angle.quarters & 2 ? negate(sum) : sum;
}

static struct wide cosine(struct angle angle) { return sine((struct angle){angle.quarters + 1, angle.rest}); }
static double not_finite(double x) { return isnan(x) ? x : domain_error(); }

struct wide __wide_sin(struct wide x) {
    struct angle angle = reduce(x.high);
    return sine((struct angle){angle.quarters, add_double(angle.rest, x.low)});
}

PUBLIC double sin(double x) { return x == 0 ? x : isfinite(x) ? sine(reduce(x)).high : not_finite(x); }
PUBLIC double cos(double x) { return isfinite(x) ? cosine(reduce(x)).high : not_finite(x); }

PUBLIC double tan(double x) {
    if (!isfinite(x)) return not_finite(x);
    struct angle angle = reduce(x);
    return x == 0 ? x : divide(sine(angle), cosine(angle)).high;
}

PUBLIC float sinf(float x) { return (float)sin(x); }
PUBLIC float cosf(float x) { return (float)cos(x); }
PUBLIC float tanf(float x) { return (float)tan(x); }

// gcc turns the sine and cosine of one angle into these.
PUBLIC void sincos(double x, double *sine_x, double *cosine_x) { *sine_x = sin(x), *cosine_x = cos(x); }
PUBLIC void sincosf(float x, float *sine_x, float *cosine_x) { *sine_x = sinf(x), *cosine_x = cosf(x); }
