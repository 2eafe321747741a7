#include "../libc.h"

#include <wchar.h>

PUBLIC size_t wcslen(const wchar_t *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

PUBLIC int wcsncmp(const wchar_t *a, const wchar_t *b, size_t limit) {
    for (size_t i = 0; i < limit; i++)
        if (!a[i] || a[i] != b[i]) return (a[i] > b[i]) - (a[i] < b[i]);
    return 0;
}

PUBLIC int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, SIZE_MAX); }

PUBLIC wchar_t *wcscpy(wchar_t *to, const wchar_t *from) {
    for (size_t i = 0; (to[i] = from[i]); i++) continue;
    return to;
}

PUBLIC wchar_t *wcscat(wchar_t *to, const wchar_t *from) {
    wcscpy(to + wcslen(to), from);
    return to;
}

PUBLIC wchar_t *wcschr(const wchar_t *text, wchar_t value) {
    for (; *text != value; text++)
        if (!*text) return NULL;
    return (wchar_t *)text;
}
