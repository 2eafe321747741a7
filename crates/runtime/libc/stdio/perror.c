#include "../libc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

PUBLIC void perror(const char *context) {
    const char *reason = strerror(errno);
    if (context && *context) {
        fputs(context, stderr);
        fputs(": ", stderr);
    }
    fputs(reason, stderr);
    fputs("\n", stderr);
}
