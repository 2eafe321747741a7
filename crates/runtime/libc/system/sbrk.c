#include "../libc.h"

#include <errno.h>
#include <unistd.h>

char *__grow_heap(intptr_t size) {
    char *old_end = __sys_brk(NULL), *new_end = (char *)((uintptr_t)old_end + (uintptr_t)size);
    if (__sys_brk(new_end) == new_end) return old_end;
    errno = ENOMEM;
    return NULL;
}

PUBLIC void *sbrk(intptr_t size) {
    char *old_end = __grow_heap(size);
    return old_end ? old_end : (void *)-1;
}
