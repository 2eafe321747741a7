#ifndef _STDIO_H
#define _STDIO_H

#include <bits/common.h>

typedef struct __stream FILE;
typedef long ssize_t;
typedef __builtin_va_list va_list;

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

int printf(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
int fprintf(FILE *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int sprintf(char *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int asprintf(char **, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int snprintf(char *, size_t, const char *, ...) __attribute__((__format__(__printf__, 3, 4)));
int scanf(const char *, ...) __attribute__((__format__(__scanf__, 1, 2)));
int fscanf(FILE *, const char *, ...) __attribute__((__format__(__scanf__, 2, 3)));
int sscanf(const char *, const char *, ...) __attribute__((__format__(__scanf__, 2, 3)));
int vprintf(const char *, va_list), vfprintf(FILE *, const char *, va_list), vsprintf(char *, const char *, va_list),
    vasprintf(char **, const char *, va_list),
    vsnprintf(char *, size_t, const char *, va_list), vscanf(const char *, va_list),
    vfscanf(FILE *, const char *, va_list), vsscanf(const char *, const char *, va_list);

int putchar(int), putc(int, FILE *), fputc(int, FILE *), puts(const char *), fputs(const char *, FILE *);
int getchar(void), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *);
int putchar_unlocked(int), getchar_unlocked(void);
char *fgets(char *, int, FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
int feof(FILE *), ferror(FILE *), fflush(FILE *), fclose(FILE *), fileno(FILE *), setvbuf(FILE *, char *, int, size_t);
void clearerr(FILE *), setbuf(FILE *, char *), perror(const char *);
#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _GNU_SOURCE
ssize_t getline(char **, size_t *, FILE *), getdelim(char **, size_t *, int, FILE *);
#endif

#define __no_files __unsupported("optbook has no files beyond stdin, stdout and stderr")
__no_files FILE *fopen(const char *, const char *), *freopen(const char *, const char *, FILE *), *tmpfile(void);
__no_files int fseek(FILE *, long, int), remove(const char *), rename(const char *, const char *);
__no_files long ftell(FILE *);
__no_files void rewind(FILE *);

#endif
