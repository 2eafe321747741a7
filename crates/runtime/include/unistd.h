#ifndef _UNISTD_H
#define _UNISTD_H

#include <bits/common.h>

typedef long ssize_t, intptr_t;

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

ssize_t read(int, void *, size_t), write(int, const void *, size_t);
void *sbrk(intptr_t);
__attribute__((__noreturn__)) void _exit(int);

__unsupported("optbook has no processes or pipes") int fork(void), pipe(int[2]);
__unsupported("optbook programs cannot wait") unsigned sleep(unsigned);
__unsupported("optbook programs cannot wait") int usleep(unsigned);

#endif
