// Runs one loop many times over arrays of ELEMENT, and prints a checksum. -DSCALE=100 makes it long enough to time.
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

// Each file defines this. It is weak so that neither compiler can specialize it for the arguments below.
__attribute__((weak)) long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n);

enum { LENGTH = 1003 };

int main(void) {
    static ELEMENT out[LENGTH], a[LENGTH], b[LENGTH];
    uint32_t state = 1;
    for (int i = 0; i < LENGTH; i++) {
        state = state * 1664525 + 1013904223;
        a[i] = (ELEMENT)((int)(state >> 22) - 500);
        b[i] = (ELEMENT)(state >> 12 & 255);
    }
    unsigned long checksum = 0;
    for (int round = 0; round < 500 * SCALE; round++) checksum += (unsigned long)loop(out, a, b, LENGTH - round % 16);
    for (int i = 0; i < LENGTH; i++) checksum = checksum * 31 + (unsigned long)(long)out[i];
    printf("%lu\n", checksum);
    return 0;
}
