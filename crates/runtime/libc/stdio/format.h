// The engine behind the printf family.
#pragma once

#include "conversion.h"

// Where formatted text goes: a buffer, which is written to `stream` whenever it fills. Without a stream, what does not
// fit is only counted.
struct sink {
    char *start;
    size_t capacity, used, total;
    FILE *stream;
    bool failed;
};

// One conversion, such as %-8.3f.
struct conversion {
    bool left, zeros, alternate;
    // What stands before a number that is not negative: '+', ' ' or nothing.
    char sign;
    char letter;
    // The precision is negative if none is given.
    int width, precision;
};

// Returns the length of the text, or -1.
int __format(struct sink *sink, const char *format, va_list arguments);
void __format_float(struct sink *sink, struct conversion *conversion, double value);

void __emit(struct sink *sink, const char *text, size_t length);
void __emit_copies(struct sink *sink, char character, long count);

// Emits the padding and the prefix, such as "-0x", for a field with `length` more characters.
// Returns the padding that is due after them.
long __open_field(struct sink *sink, const struct conversion *conversion, const char *prefix, size_t length);

// Writes a number's digits so that they end just before `end`, and returns their start. Zero has none.
static inline char *decimal_digits(char *end, uint64_t value) {
    for (; value; value /= 10) *--end = (char)('0' + value % 10);
    return end;
}
