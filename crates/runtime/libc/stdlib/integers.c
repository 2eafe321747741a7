#include "../libc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

PUBLIC int abs(int value) { return value < 0 ? -value : value; }
PUBLIC long labs(long value) { return value < 0 ? -value : value; }
PUBLIC long long llabs(long long value) { return value < 0 ? -value : value; }
PUBLIC intmax_t imaxabs(intmax_t value) { return value < 0 ? -value : value; }
PUBLIC div_t div(int a, int b) { return (div_t){a / b, a % b}; }
PUBLIC ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
PUBLIC lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
PUBLIC int ffs(int bits) { return bits ? __builtin_ctz((unsigned)bits) + 1 : 0; }
