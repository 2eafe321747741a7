// The same sequence as glibc's: each word is the sum of the words 31 and 3 places before it.
#include "../libc.h"

#include <stdlib.h>

enum { LONG_LAG = 31, SHORT_LAG = 3, WARM_UP = 310 };

static uint32_t history[LONG_LAG];
static int newer, older;
static bool seeded;

static inline int step(void) {
    uint32_t word = history[older] += history[newer];
    if (++newer == LONG_LAG) newer = 0;
    if (++older == LONG_LAG) older = 0;
    return (int)(word >> 1);
}

static void seed_with(unsigned seed) {
    int64_t word = (int32_t)(seed ? seed : 1);
    for (int i = 0; i < LONG_LAG; i++) {
        history[i] = (uint32_t)word;
        word = word * 16807 % INT32_MAX;
        if (word < 0) word += INT32_MAX;
    }
    newer = 0;
    older = SHORT_LAG;
    seeded = true;
    for (int i = 0; i < WARM_UP; i++) step();
}

static inline int next(void) {
    if (!seeded) seed_with(1);
    return step();
}

PUBLIC int rand(void) { return next(); }
PUBLIC long random(void) { return next(); }
PUBLIC void srand(unsigned seed) { seed_with(seed); }
PUBLIC void srandom(unsigned seed) { seed_with(seed); }
