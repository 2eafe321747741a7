#include "format.h"

#include <stdarg.h>

static int print(FILE *stream, const char *format, va_list arguments) {
    char buffer[1024];
    struct sink sink = {.start = buffer, .capacity = sizeof buffer, .stream = stream};
    return __format(&sink, format, arguments);
}

PUBLIC int vfprintf(FILE *stream, const char *format, va_list arguments) { return print(stream, format, arguments); }
PUBLIC int vprintf(const char *format, va_list arguments) { return print(stdout, format, arguments); }

PUBLIC int fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print(stream, format, arguments);
    va_end(arguments);
    return length;
}

PUBLIC int printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print(stdout, format, arguments);
    va_end(arguments);
    return length;
}
