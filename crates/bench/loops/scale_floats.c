// Scales one array of floats and adds another.
#define ELEMENT float
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    for (int i = 0; i < n; i++) out[i] = 2.5f * a[i] + b[i];
    return 0;
}
