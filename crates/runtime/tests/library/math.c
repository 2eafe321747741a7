// Prints a line for each call: the function, its arguments, `=`, and the result's bits.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "random.h"

#define BOTH(name) {#name, name, name##f}

static const struct {
    const char *name;
    double (*in_double)(double);
    float (*in_float)(float);
} UNARY[] = {
    BOTH(sqrt),  BOTH(cbrt),  BOTH(exp),   BOTH(exp2),   BOTH(expm1),  BOTH(log),   BOTH(log2), BOTH(log10), BOTH(log1p),
    BOTH(sin),   BOTH(cos),   BOTH(tan),   BOTH(asin),   BOTH(acos),   BOTH(atan),  BOTH(sinh), BOTH(cosh),  BOTH(tanh),
    BOTH(asinh), BOTH(acosh), BOTH(atanh), BOTH(erf),    BOTH(erfc),   BOTH(floor), BOTH(ceil), BOTH(trunc), BOTH(round),
    BOTH(rint),  BOTH(fabs),  BOTH(logb),  BOTH(tgamma), BOTH(lgamma),
};

static double cancelling_fma(double x, double y) { return fma(x, y, -(x * y)); }
static float cancelling_fmaf(float x, float y) { return fmaf(x, y, -(x * y)); }
static double mixed_fma(double x, double y) { return fma(x, x, y); }
static float mixed_fmaf(float x, float y) { return fmaf(x, x, y); }
static double scale(double x, double y) { return ldexp(x, fabs(y) < 1e4 ? (int)(y * 2) : 0); }
static float scalef(float x, float y) { return ldexpf(x, fabsf(y) < 1e4 ? (int)(y * 2) : 0); }

static const struct {
    const char *name;
    double (*in_double)(double, double);
    float (*in_float)(float, float);
} BINARY[] = {
    BOTH(pow),       BOTH(atan2),    BOTH(hypot),          BOTH(fmod),      BOTH(remainder), BOTH(fdim),
    BOTH(nextafter), BOTH(copysign), BOTH(cancelling_fma), BOTH(mixed_fma), BOTH(scale),
};

static const double EDGES[] = {0, -0., 1, -1, 2, -3, 0.5, 10, 23, 1e22, DBL_MAX, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
enum { EDGE_COUNT = COUNT(EDGES), TRIALS = 1000 };

static void show(const char *name, double x, double y, double in_double, float in_float) {
    union {
        double value;
        int64_t bits;
    } wide = {isnan(in_double) ? NAN : in_double};
    union {
        float value;
        int32_t bits;
    } narrow = {isnan(in_float) ? NAN : in_float};
    printf("%s %a %a = %ld\n%s %a %a in float = %d\n", name, x, y, wide.bits, name, x, y, narrow.bits);
}

int main(void) {
    for (int i = 0; i < TRIALS; i++) {
        double x = i < EDGE_COUNT ? EDGES[i] : any_double();
        for (size_t f = 0; f < COUNT(UNARY); f++)
            show(UNARY[f].name, x, 0, UNARY[f].in_double(x), UNARY[f].in_float((float)x));
    }
    for (int i = 0; i < 2 * TRIALS; i++) {
        double x = i < EDGE_COUNT * EDGE_COUNT ? EDGES[i / EDGE_COUNT] : any_double();
        double y = i < EDGE_COUNT * EDGE_COUNT ? EDGES[i % EDGE_COUNT] : any_double();
        for (size_t f = 0; f < COUNT(BINARY); f++)
            show(BINARY[f].name, x, y, BINARY[f].in_double(x, y), BINARY[f].in_float((float)x, (float)y));
    }
}
