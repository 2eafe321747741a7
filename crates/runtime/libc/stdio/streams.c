#include "stream.h"

static FILE standard_input = {.descriptor = 0}, standard_output = {.descriptor = 1}, standard_error = {.descriptor = 2};

PUBLIC FILE *stdin = &standard_input, *stdout = &standard_output, *stderr = &standard_error;

PUBLIC int feof(FILE *stream) { return stream->at_end; }
PUBLIC int ferror(FILE *stream) { return stream->failed; }
PUBLIC void clearerr(FILE *stream) { stream->at_end = stream->failed = false; }
PUBLIC int fileno(FILE *stream) { return stream->descriptor; }

PUBLIC int fclose(FILE *stream) {
    *stream = (FILE){.descriptor = -1};
    return 0;
}

// No output ever waits in a buffer, so these have nothing to do.
PUBLIC int fflush(FILE *stream) { return 0; }
PUBLIC int setvbuf(FILE *stream, char *buffer, int mode, size_t size) { return 0; }
PUBLIC void setbuf(FILE *stream, char *buffer) {}
