// Counts the elements that pass a test.
#define ELEMENT int
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    int count = 0;
    for (int i = 0; i < n; i++)
        if (a[i] < b[i]) count++;
    return count;
}
