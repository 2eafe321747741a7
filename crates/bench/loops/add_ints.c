// Adds two arrays that may overlap the result.
#define ELEMENT int
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    for (int i = 0; i < n; i++) out[i] = a[i] + b[i];
    return 0;
}
