#ifndef _WCHAR_H
#define _WCHAR_H

#include <bits/common.h>

typedef int wchar_t;
typedef unsigned wint_t;

#define WEOF 0xffffffffU
#define WCHAR_MIN (-2147483647 - 1)
#define WCHAR_MAX 2147483647

size_t wcslen(const wchar_t *);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcscat(wchar_t *, const wchar_t *), *wcschr(const wchar_t *, wchar_t);

__unsupported("optbook has no wide streams; use printf with %ls") int wprintf(const wchar_t *, ...),
    wscanf(const wchar_t *, ...), swprintf(wchar_t *, size_t, const wchar_t *, ...);

#endif
