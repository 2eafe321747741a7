#ifndef _STDLIB_H
#define _STDLIB_H

#include <alloca.h>

typedef int wchar_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)4)

__attribute__((__malloc__)) void *malloc(size_t), *calloc(size_t, size_t), *aligned_alloc(size_t, size_t);
void *realloc(void *, size_t), free(void *);
int posix_memalign(void **, size_t, size_t);

__attribute__((__noreturn__)) void exit(int), _Exit(int), abort(void);
int atexit(void (*)(void));
char *getenv(const char *);
__unsupported("optbook cannot start other programs") int system(const char *);

int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int);
long long atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double atof(const char *), strtod(const char *, char **);
float strtof(const char *, char **);

void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));

int rand(void);
void srand(unsigned);
#if !defined __STRICT_ANSI__ || defined _XOPEN_SOURCE || defined _DEFAULT_SOURCE || defined _GNU_SOURCE
long random(void), lrand48(void);
double drand48(void);
void srandom(unsigned), srand48(long);
#endif

__attribute__((__const__)) int abs(int);
__attribute__((__const__)) long labs(long);
__attribute__((__const__)) long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);

#endif
