// Combines two buffers, walking by pointer.
#define ELEMENT unsigned char
#include "driver.h"

long loop(ELEMENT *out, const ELEMENT *a, const ELEMENT *b, int n) {
    for (const ELEMENT *end = a + n; a != end;) *out++ = *a++ ^ *b++;
    return 0;
}
