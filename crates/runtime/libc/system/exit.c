#include "../libc.h"

#include <stdlib.h>
#include <unistd.h>

// The linker defines these around the .fini_array sections.
extern void (*__fini_array_start[])(void), (*__fini_array_end[])(void);

// Set by `atexit`, so that other programs need not carry its table.
void (*__run_exit_handlers)(void);

PUBLIC void exit(int status) {
    if (__run_exit_handlers) __run_exit_handlers();
    for (long left = __fini_array_end - __fini_array_start; left > 0; left--) __fini_array_start[left - 1]();
    __sys_exit(status);
}

PUBLIC void _Exit(int status) { __sys_exit(status); }
PUBLIC void _exit(int status) { __sys_exit(status); }
