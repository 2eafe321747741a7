// A dot product that widens as it goes.
#define ELEMENT short
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}
