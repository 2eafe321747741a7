#include "../libc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

// Returns the value's bits, which stop at the nearest end of the type's range.
static uint64_t parse(const char *text, char **end, int base, bool is_signed) {
    if (end) *end = (char *)text;
    if (base < 0 || base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    while (is_space(*text)) text++;
    bool negative = *text == '-';
    if (negative || *text == '+') text++;
    if ((base == 0 || base == 16) && text[0] == '0' && to_lower(text[1]) == 'x' && digit_value(text[2]) < 16) {
        base = 16;
        text += 2;
    } else if (base == 0) {
        base = *text == '0' ? 8 : 10;
    }

    uint64_t value = 0, limit = is_signed ? (uint64_t)INT64_MAX + negative : UINT64_MAX;
    bool too_large = false;
    for (unsigned digit; (digit = (unsigned)digit_value(*text)) < (unsigned)base;) {
        // Division is slow, and a value below 2^57 has room for any digit.
        if (value >> 57 && value > (limit - digit) / (unsigned)base) too_large = true;
        value = value * (unsigned)base + digit;
        text++;
        if (end) *end = (char *)text;
    }
    if (!too_large) return negative ? -value : value;
    errno = ERANGE;
    return limit;
}

PUBLIC long strtol(const char *text, char **end, int base) { return (long)parse(text, end, base, true); }
PUBLIC long long strtoll(const char *text, char **end, int base) { return (long)parse(text, end, base, true); }
PUBLIC intmax_t strtoimax(const char *text, char **end, int base) { return (long)parse(text, end, base, true); }
PUBLIC unsigned long strtoul(const char *text, char **end, int base) { return parse(text, end, base, false); }
PUBLIC unsigned long long strtoull(const char *text, char **end, int base) { return parse(text, end, base, false); }
PUBLIC uintmax_t strtoumax(const char *text, char **end, int base) { return parse(text, end, base, false); }
PUBLIC int atoi(const char *text) { return (int)parse(text, NULL, 10, true); }
PUBLIC long atol(const char *text) { return (long)parse(text, NULL, 10, true); }
PUBLIC long long atoll(const char *text) { return (long)parse(text, NULL, 10, true); }
