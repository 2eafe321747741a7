// The 48-bit generator that POSIX specifies.
#include "../libc.h"

#include <stdlib.h>

static uint64_t state;

static int64_t next(void) { return (int64_t)(state = (state * 0x5deece66d + 11) & 0xffffffffffff); }

PUBLIC void srand48(long seed) { state = (uint64_t)(uint32_t)seed << 16 | 0x330e; }
PUBLIC double drand48(void) { return (double)next() * 0x1p-48; }
PUBLIC long lrand48(void) { return next() >> 17; }
