// Blends two rows of pixels.
#define ELEMENT unsigned char
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    for (int i = 0; i < n; i++) out[i] = (a[i] + b[i] + 1) / 2;
    return 0;
}
