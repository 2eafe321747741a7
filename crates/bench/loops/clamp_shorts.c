// Clamps each sample to a range.
#define ELEMENT short
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    for (int i = 0; i < n; i++) out[i] = a[i] < -100 ? -100 : a[i] > 100 ? 100 : a[i];
    return 0;
}
