#include "../libc.h"

#include <stdlib.h>
#include <string.h>

static char *duplicate(const char *text, size_t limit) {
    size_t length = bounded_length(text, limit);
    char *copy = malloc(length + 1);
    if (!copy) return NULL;
    copy[length] = 0;
    return memcpy(copy, text, length);
}

PUBLIC char *strdup(const char *text) { return duplicate(text, SIZE_MAX); }
PUBLIC char *strndup(const char *text, size_t limit) { return duplicate(text, limit); }
