// The tables that code compiled with glibc's <ctype.h> reads. Each is indexed from -128 to 255, and filled on first use.
#include "../libc.h"

#include <ctype.h>

enum { FIRST = -128, COUNT = 384 };

PUBLIC const unsigned short **__ctype_b_loc(void) {
    // The class of each bit, from the lowest.
    static int (*const classes[16])(int) = {
        isblank, iscntrl, ispunct, isalnum, [8] = isupper, islower, isalpha, isdigit, isxdigit, isspace, isprint, isgraph,
    };
    static unsigned short table[COUNT];
    static const unsigned short *origin;
    if (origin) return &origin;
    for (int c = 0; c < 128; c++)
        for (int bit = 0; bit < 16; bit++)
            if (classes[bit] && classes[bit](c)) table[c - FIRST] |= (unsigned short)(1 << bit);
    origin = table - FIRST;
    return &origin;
}

struct conversion {
    const int *origin;
    int table[COUNT];
};

static const int **filled(struct conversion *conversion, int (*convert)(int)) {
    if (conversion->origin) return &conversion->origin;
    for (int i = 0; i < COUNT; i++) conversion->table[i] = convert(i + FIRST);
    conversion->origin = conversion->table - FIRST;
    return &conversion->origin;
}

PUBLIC const int **__ctype_tolower_loc(void) {
    static struct conversion lower;
    return filled(&lower, tolower);
}

PUBLIC const int **__ctype_toupper_loc(void) {
    static struct conversion upper;
    return filled(&upper, toupper);
}
