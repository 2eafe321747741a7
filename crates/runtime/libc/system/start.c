#include "../libc.h"

#include <stdlib.h>

int main(int count, char **arguments, char **environment);

// The linker defines these around the .init_array sections.
extern void (*__init_array_start[])(int, char **, char **), (*__init_array_end[])(int, char **, char **);

// `stack` holds the argument count, the arguments, a null pointer, and then the environment.
_Noreturn void __start_program(long *stack) {
    int count = (int)stack[0];
    char **arguments = (char **)(stack + 1);
    __environ = arguments + count + 1;
    for (long i = 0; i < __init_array_end - __init_array_start; i++) __init_array_start[i](count, arguments, __environ);
    exit(main(count, arguments, __environ));
}
