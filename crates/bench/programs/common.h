// -DSCALE=100 makes a program run long enough to time.
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

static uint32_t random_state = 2463534242;

static inline uint32_t next_random(void) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    return random_state ^= random_state << 5;
}
