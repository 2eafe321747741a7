#include "../libc.h"

#include <errno.h>

static int last_error;

PUBLIC int *__errno_location(void) { return &last_error; }

long __checked(long result) {
    if (result >= 0) return result;
    last_error = (int)-result;
    return -1;
}
