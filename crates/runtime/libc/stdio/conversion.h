// What printf's and scanf's formats have in common.
#pragma once

#include "stream.h"

static inline int parse_count(const char **format) {
    int64_t count = 0;
    for (; is_digit(**format); ++*format) count = (int64_t)smaller((size_t)count * 10 + (size_t)(**format - '0'), INT32_MAX);
    return (int)count;
}

// Reads a length modifier, and returns the size of the integer that it means.
static inline int parse_size(const char **format) {
    for (int size = sizeof(int);; ++*format) {
        switch (**format) {
        case 'h': size /= 2; break;
        case 'L':
            if (to_lower((*format)[1]) == 'a' || (unsigned)to_lower((*format)[1]) - 'e' < 3)
                __die("printf or scanf: long double is not supported\n");
            // fall through
        case 'l':
        case 'j':
        case 'z':
        case 't': size = sizeof(long); break;
        default: return size;
        }
    }
}

static inline void store_integer(void *to, int size, uint64_t value) {
    for (int i = 0; i < size; i++, value >>= 8) ((unsigned char *)to)[i] = (unsigned char)value;
}
