#include "../libc.h"

#include <stdlib.h>

enum { MAX_HANDLERS = 64 };

static void (*handlers[MAX_HANDLERS])(void);
static int count;

static void run_handlers(void) {
    while (count > 0) handlers[--count]();
}

PUBLIC int atexit(void (*handler)(void)) {
    if (count == MAX_HANDLERS) return -1;
    handlers[count++] = handler;
    __run_exit_handlers = run_handlers;
    return 0;
}

// clang registers destructor functions through this.
PUBLIC int __cxa_atexit(void (*handler)(void), void *argument, void *library) { return atexit(handler); }
PUBLIC void *__dso_handle;
