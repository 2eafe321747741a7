#include "../libc.h"

#include <stdlib.h>

// There are no signals, so we exit with the status that a shell shows for SIGABRT.
enum { ABORT_STATUS = 134 };

PUBLIC void abort(void) { __sys_exit(ABORT_STATUS); }

void __die(const char *message) {
    __sys_write(2, message, bounded_length(message, SIZE_MAX));
    __sys_exit(ABORT_STATUS);
}

PUBLIC void __stack_chk_fail(void) { __die("stack smashing detected\n"); }
