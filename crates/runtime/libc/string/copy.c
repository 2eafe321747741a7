#include "../libc.h"

#include <string.h>

// Returns the address of the copy's null.
static inline char *copy(char *to, const char *from) {
    while ((*to = *from++)) to++;
    return to;
}

PUBLIC char *stpcpy(char *to, const char *from) { return copy(to, from); }

PUBLIC char *strcpy(char *to, const char *from) {
    copy(to, from);
    return to;
}

PUBLIC char *strcat(char *to, const char *from) {
    copy(to + bounded_length(to, SIZE_MAX), from);
    return to;
}

PUBLIC char *strncpy(char *to, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) to[i] = *from ? *from++ : 0;
    return to;
}

PUBLIC char *strncat(char *to, const char *from, size_t limit) {
    char *end = to + bounded_length(to, SIZE_MAX);
    for (; limit > 0 && *from; limit--) *end++ = *from++;
    *end = 0;
    return to;
}

PUBLIC size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = bounded_length(from, SIZE_MAX);
    if (length < size) copy(to, from);
    return length;
}
