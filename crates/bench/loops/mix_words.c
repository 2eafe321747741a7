// Shifts and masks each word, and folds the results together.
#define ELEMENT unsigned
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    unsigned folded = 0;
    for (size_t i = 0; i < (size_t)n; i++) {
        out[i] = (a[i] << 5 | a[i] >> 27) + (b[i] & 0x55);
        folded ^= out[i];
    }
    return folded;
}
