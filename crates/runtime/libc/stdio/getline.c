#include "stream.h"

#include <stdlib.h>

// glibc's <stdio.h> calls this name.
PUBLIC ssize_t __getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    size_t length = 0;
    for (int byte = EOF; byte != (unsigned char)delimiter && (byte = read_byte(stream)) != EOF;) {
        if (!*line || length + 2 > *capacity) {
            size_t larger = 2 * length + 120;
            char *moved = realloc(*line, larger);
            if (!moved) return -1;
            *line = moved;
            *capacity = larger;
        }
        (*line)[length++] = (char)byte;
        (*line)[length] = 0;
    }
    return length ? (ssize_t)length : -1;
}

PUBLIC ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    return __getdelim(line, capacity, delimiter, stream);
}

PUBLIC ssize_t getline(char **line, size_t *capacity, FILE *stream) { return __getdelim(line, capacity, '\n', stream); }
