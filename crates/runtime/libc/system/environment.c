#include "../libc.h"

#include <stdlib.h>

// Null when a function is called without starting the program.
char **__environ;

PUBLIC char *getenv(const char *name) {
    for (char **entry = __environ; entry && *entry; entry++) {
        size_t same = 0;
        while (name[same] && name[same] == (*entry)[same]) same++;
        if (!name[same] && (*entry)[same] == '=') return *entry + same + 1;
    }
    return NULL;
}
