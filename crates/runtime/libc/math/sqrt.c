#include "binary.h"

PUBLIC double sqrt(double x) { return x < 0 ? domain_error() : __builtin_sqrt(x); }
PUBLIC float sqrtf(float x) { return x < 0 ? (float)domain_error() : __builtin_sqrtf(x); }
