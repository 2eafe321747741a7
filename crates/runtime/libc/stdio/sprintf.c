#include "format.h"

#include <stdarg.h>

static int print(char *text, size_t size, const char *format, va_list arguments) {
    struct sink sink = {.start = text, .capacity = size ? size - 1 : 0};
    int length = __format(&sink, format, arguments);
    if (size) text[sink.used] = 0;
    return length;
}

PUBLIC int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    return print(text, size, format, arguments);
}

PUBLIC int vsprintf(char *text, const char *format, va_list arguments) {
    return print(text, SIZE_MAX, format, arguments);
}

PUBLIC int snprintf(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print(text, size, format, arguments);
    va_end(arguments);
    return length;
}

PUBLIC int sprintf(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print(text, SIZE_MAX, format, arguments);
    va_end(arguments);
    return length;
}
