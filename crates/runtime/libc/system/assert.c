#include "../libc.h"

#include <assert.h>

static void say(const char *text) { __sys_write(2, text, bounded_length(text, SIZE_MAX)); }

// Does without printf, which is many times its size.
PUBLIC void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    char digits[12], *first = digits + sizeof digits;
    *--first = 0;
    do *--first = (char)('0' + line % 10);
    while (line /= 10);
    const char *parts[] = {file, ":", first, ": ", function, ": Assertion `", condition};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) say(parts[i]);
    __die("' failed.\n");
}
