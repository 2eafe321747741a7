#include "stream.h"

#include <string.h>

// Only one stream can be read, so one buffer is enough. Input starts a little way in, to leave room for ungetc.
enum { PUSHBACK = 8 };
static unsigned char buffer[PUSHBACK + BUFSIZ];

bool __refill(FILE *stream) {
    if (stream->at_end) return false;
    long size = stream->descriptor < 0 ? 0 : __checked(__sys_read(stream->descriptor, buffer + PUSHBACK, BUFSIZ));
    if (size <= 0) {
        stream->at_end = size == 0;
        stream->failed |= size < 0;
        return false;
    }
    stream->next = buffer + PUSHBACK;
    stream->end = stream->next + size;
    return true;
}

PUBLIC int fgetc(FILE *stream) { return read_byte(stream); }
PUBLIC int getc(FILE *stream) { return read_byte(stream); }
PUBLIC int getchar(void) { return read_byte(stdin); }
PUBLIC int getchar_unlocked(void) { return read_byte(stdin); }

PUBLIC int ungetc(int value, FILE *stream) {
    if (!stream->next) stream->next = stream->end = buffer + PUSHBACK;
    if (value == EOF || stream->next == buffer) return EOF;
    stream->at_end = false;
    return *--stream->next = (unsigned char)value;
}

PUBLIC char *fgets(char *line, int size, FILE *stream) {
    int length = 0;
    for (int byte = 0; length + 1 < size && byte != '\n' && (byte = read_byte(stream)) != EOF;)
        line[length++] = (char)byte;
    if (length == 0 && size != 1) return NULL;
    line[length] = 0;
    return line;
}

PUBLIC size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    size_t done = 0, total = size * count;
    while (done < total && peek_byte(stream) != EOF) {
        size_t part = smaller(total - done, (size_t)(stream->end - stream->next));
        memcpy((char *)items + done, stream->next, part);
        stream->next += part;
        done += part;
    }
    return size ? done / size : 0;
}
