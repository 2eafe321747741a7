// Finds the largest element.
#define ELEMENT int
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    int largest = a[0];
    for (int i = 1; i < n; i++)
        if (a[i] > largest) largest = a[i];
    return largest;
}
