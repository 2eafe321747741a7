#include "../libc.h"

#include <signal.h>
#include <stdlib.h>

// There are no signals, so we exit with the status that a shell shows for one.
enum { KILLED_STATUS = 128, ABORT_STATUS = KILLED_STATUS + SIGABRT };

// Signals 1 to 15 all end a program that has no handler. Signal 0 only asks whether one could be sent.
PUBLIC int raise(int number) {
    if (number >= 1 && number <= SIGTERM) __sys_exit(KILLED_STATUS + number);
    return number == 0 ? 0 : -1;
}

PUBLIC void abort(void) { __sys_exit(ABORT_STATUS); }

void __die(const char *message) {
    __sys_write(2, message, bounded_length(message, SIZE_MAX));
    __sys_exit(ABORT_STATUS);
}

PUBLIC void __stack_chk_fail(void) { __die("stack smashing detected\n"); }
