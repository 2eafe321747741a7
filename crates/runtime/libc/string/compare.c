#include "../libc.h"

#include <string.h>

PUBLIC int strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}

PUBLIC int strcoll(const char *a, const char *b) { return strcmp(a, b); }

PUBLIC int strncmp(const char *a, const char *b, size_t limit) {
    for (size_t i = 0; i < limit; i++)
        if (!a[i] || a[i] != b[i]) return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}

static int compare_folded(const char *a, const char *b, size_t limit) {
    for (size_t i = 0; i < limit; i++) {
        int difference = to_lower((unsigned char)a[i]) - to_lower((unsigned char)b[i]);
        if (difference || !a[i]) return difference;
    }
    return 0;
}

PUBLIC int strcasecmp(const char *a, const char *b) { return compare_folded(a, b, SIZE_MAX); }
PUBLIC int strncasecmp(const char *a, const char *b, size_t limit) { return compare_folded(a, b, limit); }
