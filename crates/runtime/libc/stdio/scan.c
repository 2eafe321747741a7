// The engine behind the scanf family. It looks one byte ahead, and never takes a byte that it does not use.
#include "conversion.h"

#include <stdarg.h>
#include <stdlib.h>

// The input of one call, and the field being read from it.
struct scanner {
    FILE *stream;
    size_t total;
    // How many more bytes the field may take.
    size_t width;
    // The text of a number.
    size_t length;
    char text[1024];
};

static inline int peek(struct scanner *scanner) { return scanner->width ? peek_byte(scanner->stream) : EOF; }

static inline char advance(struct scanner *scanner) {
    scanner->total++;
    scanner->width--;
    return (char)*scanner->stream->next++;
}

static void skip_space(struct scanner *scanner) {
    while (is_space(peek_byte(scanner->stream))) advance(scanner);
}

// Adds the next byte to the number's text if it is `wanted`, in either case.
static bool accept(struct scanner *scanner, char wanted) {
    if (to_lower(peek(scanner)) != wanted) return false;
    scanner->text[scanner->length++] = advance(scanner);
    return true;
}

static bool accept_word(struct scanner *scanner, const char *word) {
    while (*word && accept(scanner, *word)) word++;
    return !*word;
}

static bool accept_digits(struct scanner *scanner, int base) {
    size_t before = scanner->length;
    while (digit_value(peek(scanner)) < base) scanner->text[scanner->length++] = advance(scanner);
    return scanner->length > before;
}

static void accept_sign(struct scanner *scanner) {
    if (!accept(scanner, '-')) accept(scanner, '+');
}

static void start_number(struct scanner *scanner) {
    scanner->length = 0;
    scanner->width = smaller(scanner->width, sizeof scanner->text - 1);
    accept_sign(scanner);
}

static const char *number_text(struct scanner *scanner) {
    scanner->text[scanner->length] = 0;
    return scanner->text;
}

static bool scan_integer(struct scanner *scanner, int base, bool is_signed, void *to, int size) {
    start_number(scanner);
    bool zero = accept(scanner, '0');
    if (zero && (base == 0 || base == 16) && accept(scanner, 'x')) base = 16;
    if (base == 0) base = zero ? 8 : 10;
    if (!accept_digits(scanner, base) && !zero) return false;
    const char *text = number_text(scanner);
    if (to) store_integer(to, size, is_signed ? (uint64_t)strtol(text, NULL, base) : strtoul(text, NULL, base));
    return true;
}

static bool accept_float(struct scanner *scanner) {
    if (accept(scanner, 'n')) return accept_word(scanner, "an");
    if (accept(scanner, 'i')) return accept_word(scanner, "nf") && (!accept(scanner, 'i') || accept_word(scanner, "nity"));
    bool any = accept(scanner, '0'), hexadecimal = any && accept(scanner, 'x');
    any |= accept_digits(scanner, hexadecimal ? 16 : 10);
    if (accept(scanner, '.')) any |= accept_digits(scanner, hexadecimal ? 16 : 10);
    if (any && accept(scanner, hexadecimal ? 'p' : 'e')) {
        accept_sign(scanner);
        accept_digits(scanner, 10);
    }
    return any;
}

static bool scan_float(struct scanner *scanner, void *to, int size) {
    start_number(scanner);
    if (!accept_float(scanner)) return false;
    if (to && size == 8)
        *(double *)to = strtod(number_text(scanner), NULL);
    else if (to)
        *(float *)to = strtof(number_text(scanner), NULL);
    return true;
}

// The `]` that closes the set whose `[` is at `open`, or the end of the format.
static const char *end_of_set(const char *open) {
    const char *at = open + 1;
    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']') at++;
    return at;
}

// Whether a byte belongs in the field of %c, %s or %[...], whose letter is at `letter`.
static bool belongs(const char *letter, int byte) {
    if (*letter != '[') return *letter == 'c' || !is_space(byte);
    bool inverted = letter[1] == '^';
    const unsigned char *at = (const unsigned char *)letter + 1 + inverted;
    do {
        bool is_range = at[1] == '-' && at[2] != ']' && at[2] >= at[0];
        if (byte >= at[0] && byte <= at[2 * is_range]) return !inverted;
        at += 1 + 2 * is_range;
    } while (*at != ']');
    return inverted;
}

static bool scan_text(struct scanner *scanner, const char *letter, char *to) {
    size_t length = 0;
    for (int byte; (byte = peek(scanner)) != EOF && belongs(letter, byte); length++) {
        advance(scanner);
        if (to) to[length] = (char)byte;
    }
    if (to && length > 0 && *letter != 'c') to[length] = 0;
    return length > 0;
}

// Reads the field of the conversion whose letter is at `letter`. `to` is null if the field is to be thrown away.
static bool scan_field(struct scanner *scanner, const char *letter, void *to, int size) {
    switch (to_lower(*letter)) {
    case 'd': return scan_integer(scanner, 10, true, to, size);
    case 'i': return scan_integer(scanner, 0, true, to, size);
    case 'u': return scan_integer(scanner, 10, false, to, size);
    case 'o': return scan_integer(scanner, 8, false, to, size);
    case 'x': return scan_integer(scanner, 16, false, to, size);
    case 'p': return scan_integer(scanner, 16, false, to, sizeof(void *));
    case 'a': case 'e': case 'f': case 'g': return scan_float(scanner, to, size);
    case 'c': case 's': case '[':
        if (size == 8) __die("scanf: wide characters are not supported\n");
        return scan_text(scanner, letter, to);
    case '$': case 'm': __die("scanf: numbered arguments and %m are not supported\n");
    default: return false;
    }
}

// glibc's <stdio.h> calls this name for vfscanf.
PUBLIC int __isoc99_vfscanf(FILE *stream, const char *format, va_list arguments) {
    struct scanner scanner;
    scanner.stream = stream;
    scanner.total = scanner.width = 0;
    int assigned = 0;
    for (; *format; format++) {
        if (is_space(*format)) {
            skip_space(&scanner);
            continue;
        }
        if (*format != '%' || *++format == '%') {
            if (*format == '%') skip_space(&scanner);
            if (peek_byte(stream) == EOF) return assigned ? assigned : EOF;
            if (peek_byte(stream) != (unsigned char)*format) break;
            advance(&scanner);
            continue;
        }
        void *to = *format == '*' ? NULL : va_arg(arguments, void *);
        format += *format == '*';
        int width = parse_count(&format), size = parse_size(&format);
        const char *letter = format;
        if (*letter == '[') format = end_of_set(letter);
        if (!*format) break;
        if (*letter == 'n') {
            if (to) store_integer(to, size, scanner.total);
            continue;
        }
        if (*letter != 'c' && *letter != '[') skip_space(&scanner);
        if (peek_byte(stream) == EOF) return assigned ? assigned : EOF;
        scanner.width = width ? (size_t)width : *letter == 'c' ? 1 : SIZE_MAX;
        if (!scan_field(&scanner, letter, to, size)) break;
        assigned += to != NULL;
    }
    return assigned;
}
