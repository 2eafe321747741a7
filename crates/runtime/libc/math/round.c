#include "binary.h"

// From here on, every double is a whole number.
#define ALL_WHOLE 0x1p52

static inline double toward_zero(double x) { return magnitude(x) < ALL_WHOLE ? with_sign((double)(int64_t)x, x) : x; }

static inline double to_even(double x) {
    return magnitude(x) < ALL_WHOLE ? with_sign(magnitude(x) + ALL_WHOLE - ALL_WHOLE, x) : x;
}

static inline double downward(double x) { return toward_zero(x) > x ? toward_zero(x) - 1 : toward_zero(x); }

static inline double half_away(double x) {
    double whole = toward_zero(x);
    return magnitude(x - whole) >= 0.5 ? whole + with_sign(1, x) : whole;
}

static inline double fraction_of(double x) { return with_sign(isinf(x) ? 0 : x - toward_zero(x), x); }

PUBLIC double trunc(double x) { return toward_zero(x); }
PUBLIC double floor(double x) { return downward(x); }
PUBLIC double ceil(double x) { return -downward(-x); }
PUBLIC double round(double x) { return half_away(x); }
PUBLIC double rint(double x) { return to_even(x); }
PUBLIC double nearbyint(double x) { return to_even(x); }
PUBLIC long lround(double x) { return (long)half_away(x); }
PUBLIC long long llround(double x) { return (long)half_away(x); }
PUBLIC long lrint(double x) { return (long)to_even(x); }
PUBLIC long long llrint(double x) { return (long)to_even(x); }
PUBLIC double modf(double x, double *whole) { return *whole = toward_zero(x), fraction_of(x); }

PUBLIC float truncf(float x) { return (float)toward_zero(x); }
PUBLIC float floorf(float x) { return (float)downward(x); }
PUBLIC float ceilf(float x) { return (float)-downward(-x); }
PUBLIC float roundf(float x) { return (float)half_away(x); }
PUBLIC float rintf(float x) { return (float)to_even(x); }
PUBLIC float nearbyintf(float x) { return (float)to_even(x); }
PUBLIC long lroundf(float x) { return (long)half_away(x); }
PUBLIC long long llroundf(float x) { return (long)half_away(x); }
PUBLIC long lrintf(float x) { return (long)to_even(x); }
PUBLIC long long llrintf(float x) { return (long)to_even(x); }
PUBLIC float modff(float x, float *whole) { return *whole = (float)toward_zero(x), (float)fraction_of(x); }
