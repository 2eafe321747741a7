// What the library's files share. Names that start with two underscores cannot clash with a program's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A function that programs call. It is weak, so a program may define its own and still use the rest of the file.
#define PUBLIC __attribute__((weak))

// The system calls, in system/calls.s. They return a negated error number on failure.
long __sys_read(int descriptor, void *buffer, size_t size);
long __sys_write(int descriptor, const void *buffer, size_t size);
long __sys_clock_gettime(int clock, void *time);
long __sys_mprotect(void *start, size_t size, int rights);
char *__sys_brk(char *end);
_Noreturn void __sys_exit(int status);

// Turns the result of a system call into -1 and `errno`, if it failed.
long __checked(long result);

// Prints a message to standard error, and ends the program as `abort` does.
_Noreturn void __die(const char *message);

// Moves the end of the heap, and returns the old end, or NULL if there is no room.
char *__grow_heap(intptr_t size);

extern char **__environ;
extern void (*__run_exit_handlers)(void);

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline bool is_digit(int c) { return (unsigned)c - '0' < 10; }
static inline bool is_letter(int c) { return ((unsigned)c | 32) - 'a' < 26; }
static inline bool is_space(int c) { return c == ' ' || (unsigned)c - '\t' < 5; }
static inline int to_lower(int c) { return (unsigned)c - 'A' < 26 ? c + 32 : c; }

// The value of a digit in any base up to 36, and 36 for any other character.
static inline int digit_value(int c) { return is_digit(c) ? c - '0' : is_letter(c) ? (c | 32) - 'a' + 10 : 36; }

// The length of a string, looking at no more than `limit` bytes.
static inline size_t bounded_length(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}
