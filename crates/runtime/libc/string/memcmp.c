#include "../libc.h"

#include <strings.h>

static inline int compare(const unsigned char *a, const unsigned char *b, size_t size) {
    size_t i = 0;
    while (i + 8 <= size && *(const uint64_t *)(a + i) == *(const uint64_t *)(b + i)) i += 8;
    for (; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

PUBLIC int memcmp(const void *a, const void *b, size_t size) { return compare(a, b, size); }
PUBLIC int bcmp(const void *a, const void *b, size_t size) { return compare(a, b, size); }
