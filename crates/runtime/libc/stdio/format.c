#include "format.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void flush(struct sink *sink) {
    sink->failed |= !__write_stream(sink->stream, sink->start, sink->used);
    sink->used = 0;
}

void __emit(struct sink *sink, const char *text, size_t length) {
    sink->total += length;
    while (length > 0) {
        if (sink->used == sink->capacity) {
            if (!sink->stream) return;
            flush(sink);
        }
        size_t part = smaller(length, sink->capacity - sink->used);
        memcpy(sink->start + sink->used, text, part);
        sink->used += part, text += part, length -= part;
    }
}

void __emit_copies(struct sink *sink, char character, long count) {
    char run[32];
    for (; count > 0; count -= (long)sizeof run) {
        size_t length = smaller((size_t)count, sizeof run);
        __emit(sink, memset(run, character, length), length);
    }
}

long __open_field(struct sink *sink, const struct conversion *conversion, const char *prefix, size_t length) {
    size_t prefix_length = bounded_length(prefix, SIZE_MAX);
    long padding = conversion->width - (long)(prefix_length + length);
    if (padding > 0 && !conversion->left && !conversion->zeros) __emit_copies(sink, ' ', padding);
    if (prefix_length > 0) __emit(sink, prefix, prefix_length);
    if (padding > 0 && !conversion->left && conversion->zeros) __emit_copies(sink, '0', padding);
    return conversion->left ? padding : 0;
}

static void format_text(struct sink *sink, struct conversion *conversion, const char *text, size_t length) {
    conversion->zeros = false;
    long padding = __open_field(sink, conversion, "", length);
    __emit(sink, text, length);
    __emit_copies(sink, ' ', padding);
}

static size_t byte_limit(const struct conversion *conversion) {
    return conversion->precision < 0 ? SIZE_MAX : (size_t)conversion->precision;
}

static void format_wide_text(struct sink *sink, struct conversion *conversion, const wchar_t *text) {
    char bytes[4];
    size_t count = 0, length = 0;
    for (; length < byte_limit(conversion) && text[count]; count++) {
        int size = wctomb(bytes, text[count]);
        sink->failed |= size < 0;
        if (size < 0 || length + (size_t)size > byte_limit(conversion)) break;
        length += (size_t)size;
    }
    conversion->zeros = false;
    long padding = __open_field(sink, conversion, "", length);
    for (size_t i = 0; i < count; i++) __emit(sink, bytes, (size_t)wctomb(bytes, text[i]));
    __emit_copies(sink, ' ', padding);
}

// `value` has `size` meaningful bytes.
static void format_integer(struct sink *sink, struct conversion *conversion, uint64_t value, int size) {
    char letter = conversion->letter, prefix[3] = {0, 0, 0}, digits[64], *end = digits + sizeof digits, *first = end;
    int unused_bits = 64 - 8 * size;
    value <<= unused_bits;
    if (letter == 'd' || letter == 'i') {
        bool negative = (int64_t)value < 0;
        prefix[0] = negative ? '-' : conversion->sign;
        if (negative) value = -value;
    }
    value >>= unused_bits;

    int digit_bits = to_lower(letter) == 'x' ? 4 : letter == 'o' ? 3 : to_lower(letter) == 'b' ? 1 : 0;
    if (digit_bits == 0) first = decimal_digits(end, value);
    const char *alphabet = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    for (; digit_bits && value; value >>= digit_bits) *--first = alphabet[value & ((1U << digit_bits) - 1)];

    long length = end - first, zeros = (conversion->precision < 0 ? 1 : conversion->precision) - length;
    if (zeros < 0) zeros = 0;
    if (conversion->alternate && letter == 'o') {
        zeros += zeros == 0;
    } else if (conversion->alternate && digit_bits && length > 0) {
        prefix[0] = '0';
        prefix[1] = letter;
    }
    conversion->zeros &= conversion->precision < 0;
    long padding = __open_field(sink, conversion, prefix, (size_t)(zeros + length));
    __emit_copies(sink, '0', zeros);
    __emit(sink, first, (size_t)length);
    __emit_copies(sink, ' ', padding);
}

static const char *parse_flags(const char *format, struct conversion *conversion) {
    for (;; format++) {
        switch (*format) {
        case '-': conversion->left = true; break;
        case '0': conversion->zeros = true; break;
        case '#': conversion->alternate = true; break;
        case '+': conversion->sign = '+'; break;
        case ' ': conversion->sign = conversion->sign ? conversion->sign : ' '; break;
        case '\'': break;
        default: return format;
        }
    }
}

// Reads a width or a precision, which `*` takes from the arguments.
static int parse_amount(const char **format, va_list *arguments) {
    if (**format != '*') return parse_count(format);
    ++*format;
    return va_arg(*arguments, int);
}

// Handles the conversion that starts at the `%` at `start`, and returns the rest of the format.
static const char *convert(struct sink *sink, const char *start, va_list *arguments) {
    struct conversion conversion = {.precision = -1};
    const char *format = parse_flags(start + 1, &conversion);
    conversion.width = parse_amount(&format, arguments);
    if (conversion.width < 0) {
        conversion.left = true;
        conversion.width = -conversion.width;
    }
    if (*format == '.') {
        format++;
        conversion.precision = parse_amount(&format, arguments);
    }
    int size = parse_size(&format);
    switch (conversion.letter = *format) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
        format_integer(sink, &conversion, size == 8 ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned), size);
        break;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
        __format_float(sink, &conversion, va_arg(*arguments, double));
        break;
    case 'c': {
        int value = va_arg(*arguments, int);
        char bytes[4] = {(char)value};
        int length = size == 8 ? wctomb(bytes, value) : 1;
        sink->failed |= length < 0;
        if (length > 0) format_text(sink, &conversion, bytes, (size_t)length);
        break;
    }
    case 's': {
        const void *text = va_arg(*arguments, void *);
        if (!text)
            format_text(sink, &conversion, "(null)", byte_limit(&conversion) < 6 ? 0 : 6);
        else if (size == 8)
            format_wide_text(sink, &conversion, text);
        else
            format_text(sink, &conversion, text, bounded_length(text, byte_limit(&conversion)));
        break;
    }
    case 'p': {
        void *pointer = va_arg(*arguments, void *);
        conversion.letter = 'x';
        conversion.alternate = true;
        if (pointer)
            format_integer(sink, &conversion, (uintptr_t)pointer, sizeof pointer);
        else
            format_text(sink, &conversion, "(nil)", 5);
        break;
    }
    case 'n': store_integer(va_arg(*arguments, void *), size, sink->total); break;
    case '%': __emit(sink, "%", 1); break;
    case '$': __die("printf: numbered arguments, such as %1$d, are not supported\n");
    case 0: sink->failed = true; return format;
    default: __emit(sink, start, (size_t)(format + 1 - start));
    }
    return format + 1;
}

int __format(struct sink *sink, const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    while (*format && !sink->failed) {
        const char *plain = format;
        while (*format && *format != '%') format++;
        if (format == plain)
            format = convert(sink, format, &rest);
        else
            __emit(sink, plain, (size_t)(format - plain));
    }
    va_end(rest);
    if (sink->stream) flush(sink);
    return sink->failed || sink->total > INT32_MAX ? -1 : (int)sink->total;
}
