#include "../libc.h"

#include <strings.h>

PUBLIC void *memset(void *destination, int value, size_t size) {
    char *to = destination;
    if (size < 8) {
        while (size > 0) to[--size] = (char)value;
        return to;
    }
    uint64_t word = (unsigned char)value * 0x0101010101010101UL;
    // One word at the very end covers whatever the loops leave over.
    *(uint64_t *)(to + size - 8) = word;
    for (; size >= 32; size -= 32, to += 32) {
        uint64_t *words = (uint64_t *)to;
        words[0] = words[1] = words[2] = words[3] = word;
    }
    for (; size >= 8; size -= 8, to += 8) *(uint64_t *)to = word;
    return destination;
}

PUBLIC void bzero(void *destination, size_t size) { memset(destination, 0, size); }
