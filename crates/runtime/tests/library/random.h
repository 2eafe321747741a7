// Seeded values that do not depend on the library under test.
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[below(COUNT(array))]

static uint64_t state = 88172645463325252;

static inline uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static inline int below(int limit) { return (int)(next() % (unsigned)limit); }

// A double of any size, a moderate one, a short fraction, or one near a whole number.
static inline double any_double(void) {
    union {
        uint64_t bits;
        double value;
    } both = {next()};
    double unit = (double)(int64_t)next() * 0x1p-63;
    int whole = below(41) - 20;
    switch (below(7)) {
    case 0: return both.value == both.value ? both.value : 0;
    case 1: return unit;
    case 2: return unit * 8;
    case 3: return unit * 760;
    case 4: return whole / 8.;
    case 5: return whole / 4 + unit / (double)(1L << below(50));
    default: both.bits &= 0x803fffffffffffff; return below(8) ? unit * 40 : both.value;
    }
}
