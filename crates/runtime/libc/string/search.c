#include "../libc.h"

#include <string.h>

PUBLIC void *memchr(const void *memory, int value, size_t size) {
    for (const char *at = memory; size > 0; size--, at++)
        if (*at == (char)value) return (void *)at;
    return NULL;
}

PUBLIC char *strchr(const char *text, int value) {
    for (; *text != (char)value; text++)
        if (!*text) return NULL;
    return (char *)text;
}

PUBLIC char *strrchr(const char *text, int value) {
    const char *last = NULL;
    do
        if (*text == (char)value) last = text;
    while (*text++);
    return (char *)last;
}

PUBLIC char *strstr(const char *text, const char *wanted) {
    for (;; text++) {
        size_t same = 0;
        while (wanted[same] && wanted[same] == text[same]) same++;
        if (!wanted[same]) return (char *)text;
        if (!text[same]) return NULL;
    }
}
