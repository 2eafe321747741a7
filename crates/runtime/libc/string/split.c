#include "../libc.h"

#include <string.h>

// The length of the start of `text` whose characters are all in `set`, or all outside it.
static size_t span(const char *text, const char *set, bool inside) {
    size_t length = 0;
    for (; text[length]; length++) {
        const char *member = set;
        while (*member && *member != text[length]) member++;
        if ((*member != 0) != inside) break;
    }
    return length;
}

// Ends `text` at its first separator, and returns what follows, or NULL if there is no separator.
static char *cut(char *text, const char *separators) {
    char *end = text + span(text, separators, false);
    if (!*end) return NULL;
    *end = 0;
    return end + 1;
}

static char *next_token(char *text, const char *separators, char **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += span(text, separators, true);
    *rest = cut(text, separators);
    return *text ? text : NULL;
}

PUBLIC size_t strspn(const char *text, const char *set) { return span(text, set, true); }
PUBLIC size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

PUBLIC char *strpbrk(const char *text, const char *set) {
    text += span(text, set, false);
    return *text ? (char *)text : NULL;
}

PUBLIC char *strtok_r(char *text, const char *separators, char **rest) { return next_token(text, separators, rest); }

PUBLIC char *strtok(char *text, const char *separators) {
    static char *rest;
    return next_token(text, separators, &rest);
}

PUBLIC char *strsep(char **rest, const char *separators) {
    char *field = *rest;
    if (field) *rest = cut(field, separators);
    return field;
}
