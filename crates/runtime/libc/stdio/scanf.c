// Each function also has a name with `__isoc99_` in front, which glibc's <stdio.h> calls.
#include "stream.h"

#include <stdarg.h>

int __isoc99_vfscanf(FILE *stream, const char *format, va_list arguments);

PUBLIC int __isoc99_vsscanf(const char *text, const char *format, va_list arguments) {
    unsigned char *start = (unsigned char *)text;
    FILE stream = {.descriptor = -1, .next = start, .end = start + bounded_length(text, SIZE_MAX)};
    return __isoc99_vfscanf(&stream, format, arguments);
}

PUBLIC int __isoc99_vscanf(const char *format, va_list arguments) { return __isoc99_vfscanf(stdin, format, arguments); }
PUBLIC int vscanf(const char *format, va_list arguments) { return __isoc99_vfscanf(stdin, format, arguments); }

PUBLIC int vfscanf(FILE *stream, const char *format, va_list arguments) {
    return __isoc99_vfscanf(stream, format, arguments);
}

PUBLIC int vsscanf(const char *text, const char *format, va_list arguments) {
    return __isoc99_vsscanf(text, format, arguments);
}

// The body of a function that passes the arguments after `format` on to `scan`.
#define FORWARD(scan, input)                                                                                           \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    int assigned = scan(input, format, arguments);                                                                     \
    va_end(arguments);                                                                                                 \
    return assigned

PUBLIC int scanf(const char *format, ...) { FORWARD(__isoc99_vfscanf, stdin); }
PUBLIC int fscanf(FILE *stream, const char *format, ...) { FORWARD(__isoc99_vfscanf, stream); }
PUBLIC int sscanf(const char *text, const char *format, ...) { FORWARD(__isoc99_vsscanf, text); }
PUBLIC int __isoc99_scanf(const char *format, ...) { FORWARD(__isoc99_vfscanf, stdin); }
PUBLIC int __isoc99_fscanf(FILE *stream, const char *format, ...) { FORWARD(__isoc99_vfscanf, stream); }
PUBLIC int __isoc99_sscanf(const char *text, const char *format, ...) { FORWARD(__isoc99_vsscanf, text); }
