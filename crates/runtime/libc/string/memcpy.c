// Copying goes a word at a time. x86 does not mind that the words are unaligned.
#include "../libc.h"

#include <string.h>

static inline void copy_upward(char *to, const char *from, size_t size) {
    for (; size >= 32; size -= 32, to += 32, from += 32) {
        ((uint64_t *)to)[0] = ((const uint64_t *)from)[0];
        ((uint64_t *)to)[1] = ((const uint64_t *)from)[1];
        ((uint64_t *)to)[2] = ((const uint64_t *)from)[2];
        ((uint64_t *)to)[3] = ((const uint64_t *)from)[3];
    }
    for (; size >= 8; size -= 8, to += 8, from += 8) *(uint64_t *)to = *(const uint64_t *)from;
    if (size >= 4) {
        *(uint32_t *)to = *(const uint32_t *)from;
        size -= 4, to += 4, from += 4;
    }
    for (size_t i = 0; i < size; i++) to[i] = from[i];
}

PUBLIC void *memcpy(void *to, const void *from, size_t size) {
    copy_upward(to, from, size);
    return to;
}

PUBLIC void *memmove(void *destination, const void *source, size_t size) {
    char *to = destination;
    const char *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        copy_upward(to, from, size);
        return to;
    }
    for (; size >= 8; size -= 8) *(uint64_t *)(to + size - 8) = *(const uint64_t *)(from + size - 8);
    for (; size > 0; size--) to[size - 1] = from[size - 1];
    return to;
}
