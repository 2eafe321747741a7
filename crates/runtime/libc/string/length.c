#include "../libc.h"

#include <string.h>

PUBLIC size_t strlen(const char *text) {
    const char *end = text;
    while (*end) end++;
    return (size_t)(end - text);
}

PUBLIC size_t strnlen(const char *text, size_t limit) { return bounded_length(text, limit); }
