#ifndef _STDDEF_H
#define _STDDEF_H

#include <bits/common.h>

typedef long ptrdiff_t;
typedef int wchar_t;
typedef struct {
    _Alignas(16) long __words[4];
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)

#endif
