#include "stream.h"

bool __write_stream(FILE *stream, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        long written = __checked(__sys_write(stream->descriptor, (const char *)bytes + done, size - done));
        if (written <= 0) {
            stream->failed = true;
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

static int write_byte(int value, FILE *stream) {
    unsigned char byte = (unsigned char)value;
    return __write_stream(stream, &byte, 1) ? byte : EOF;
}

PUBLIC int fputc(int value, FILE *stream) { return write_byte(value, stream); }
PUBLIC int putc(int value, FILE *stream) { return write_byte(value, stream); }
PUBLIC int putchar(int value) { return write_byte(value, stdout); }
PUBLIC int putchar_unlocked(int value) { return write_byte(value, stdout); }

PUBLIC size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    return size > 0 && __write_stream(stream, items, size * count) ? count : 0;
}

PUBLIC int fputs(const char *text, FILE *stream) {
    return __write_stream(stream, text, bounded_length(text, SIZE_MAX)) ? 1 : EOF;
}

PUBLIC int puts(const char *text) {
    // A line of ordinary length takes one system call.
    char line[256];
    size_t length = 0, total = 0;
    for (bool more = true; more;) {
        more = text[total] != 0;
        line[length++] = more ? text[total] : '\n';
        total++;
        if (more && length < sizeof line) continue;
        if (!__write_stream(stdout, line, length)) return EOF;
        length = 0;
    }
    return (int)total;
}
