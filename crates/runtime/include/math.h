#ifndef _MATH_H
#define _MATH_H

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#define fpclassify(x) (sizeof(x) == sizeof(float) ? __fpclassifyf(x) : __fpclassify(x))
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define islessgreater(x, y) (__compare(x, y) == 1)
#define isunordered(x, y) (__compare(x, y) == 2)
int __fpclassify(double), __fpclassifyf(float), __compare(double, double);

double sqrt(double), cbrt(double), hypot(double, double), pow(double, double), exp(double), exp2(double),
    expm1(double), log(double), log2(double), log10(double), log1p(double), sin(double), cos(double), tan(double),
    asin(double), acos(double), atan(double), atan2(double, double), sinh(double), cosh(double), tanh(double),
    asinh(double), acosh(double), atanh(double), erf(double), erfc(double), tgamma(double), lgamma(double),
    floor(double), ceil(double), trunc(double), round(double), rint(double), nearbyint(double), fabs(double),
    fmod(double, double), remainder(double, double), fmin(double, double), fmax(double, double), fdim(double, double),
    fma(double, double, double), copysign(double, double), nextafter(double, double), modf(double, double *),
    frexp(double, int *), ldexp(double, int), scalbn(double, int), logb(double), nan(const char *);

float sqrtf(float), cbrtf(float), hypotf(float, float), powf(float, float), expf(float), exp2f(float), expm1f(float),
    logf(float), log2f(float), log10f(float), log1pf(float), sinf(float), cosf(float), tanf(float), asinf(float),
    acosf(float), atanf(float), atan2f(float, float), sinhf(float), coshf(float), tanhf(float), asinhf(float),
    acoshf(float), atanhf(float), erff(float), erfcf(float), tgammaf(float), lgammaf(float), floorf(float),
    ceilf(float), truncf(float), roundf(float), rintf(float), nearbyintf(float), fabsf(float), fmodf(float, float),
    remainderf(float, float), fminf(float, float), fmaxf(float, float), fdimf(float, float), fmaf(float, float, float),
    copysignf(float, float), nextafterf(float, float), modff(float, float *), frexpf(float, int *), ldexpf(float, int),
    scalbnf(float, int), logbf(float), nanf(const char *);

long lround(double), lroundf(float), lrint(double), lrintf(float);
long long llround(double), llroundf(float), llrint(double), llrintf(float);
int ilogb(double), ilogbf(float);

#endif
