// The standard streams. Input is buffered. Output is written by the end of each call, so none is lost when a program
// faults or is stopped.
#pragma once

#include "../libc.h"

#include <stdio.h>

struct __stream {
    // Negative once it is closed, and for the string that sscanf reads.
    int descriptor;
    bool at_end, failed;
    // The input that is not yet read.
    unsigned char *next, *end;
};

// Whether all the bytes were written.
bool __write_stream(FILE *stream, const void *bytes, size_t size);

// Reads more input, once there is none left. Returns false at its end.
bool __refill(FILE *stream);

static inline int peek_byte(FILE *stream) { return stream->next != stream->end || __refill(stream) ? *stream->next : EOF; }
static inline int read_byte(FILE *stream) { return stream->next != stream->end || __refill(stream) ? *stream->next++ : EOF; }
