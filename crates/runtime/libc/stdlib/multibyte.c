// There is one locale, and its text is UTF-8.
#include "../libc.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

PUBLIC char *setlocale(int category, const char *name) { return "C.UTF-8"; }

static int illegal(void) {
    errno = EILSEQ;
    return -1;
}

// The bytes that a character needs, or -1 if it is not one.
static int encoded_length(wchar_t c) {
    if (c < 0 || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff)) return illegal();
    return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
}

PUBLIC int wctomb(char *bytes, wchar_t c) {
    if (!bytes) return 0;
    int length = encoded_length(c);
    for (int i = length - 1; i > 0; i--, c >>= 6) bytes[i] = (char)(0x80 | (c & 0x3f));
    if (length > 0) bytes[0] = (char)(length == 1 ? c : 0xff00 >> length | c);
    return length;
}

PUBLIC int mbtowc(wchar_t *result, const char *bytes, size_t limit) {
    if (!bytes) return 0;
    if (limit == 0) return -1;
    wchar_t c = (unsigned char)bytes[0];
    int length = 1;
    if (c >= 0x80) {
        length = __builtin_clz(~((unsigned)c << 24));
        if (length < 2 || length > 4 || (size_t)length > limit) return illegal();
        c &= 0x7f >> length;
        for (int i = 1; i < length; i++) {
            if ((bytes[i] & 0xc0) != 0x80) return illegal();
            c = c << 6 | (bytes[i] & 0x3f);
        }
        if (encoded_length(c) != length) return illegal();
    }
    if (result) *result = c;
    return c ? length : 0;
}

PUBLIC int mblen(const char *bytes, size_t limit) { return mbtowc(NULL, bytes, limit); }

PUBLIC size_t mbstowcs(wchar_t *to, const char *from, size_t limit) {
    size_t count = 0;
    for (; !to || count < limit; count++) {
        int length = mbtowc(to ? to + count : NULL, from, MB_CUR_MAX);
        if (length <= 0) return length < 0 ? SIZE_MAX : count;
        from += length;
    }
    return count;
}

PUBLIC size_t wcstombs(char *to, const wchar_t *from, size_t limit) {
    for (size_t total = 0;; from++) {
        int length = encoded_length(*from);
        if (length < 0) return SIZE_MAX;
        if (to && total + (size_t)length > limit) return total;
        if (to) wctomb(to + total, *from);
        if (!*from) return total;
        total += (size_t)length;
    }
}
