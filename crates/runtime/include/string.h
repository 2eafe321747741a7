#ifndef _STRING_H
#define _STRING_H

#include <bits/common.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t), *stpcpy(char *, const char *),
    *strcat(char *, const char *), *strncat(char *, const char *, size_t), *strdup(const char *),
    *strndup(const char *, size_t), *strtok(char *, const char *), *strtok_r(char *, const char *, char **),
    *strsep(char **, const char *), *strerror(int);
size_t strxfrm(char *, const char *, size_t);

__attribute__((__pure__)) size_t strlen(const char *), strnlen(const char *, size_t),
    strspn(const char *, const char *), strcspn(const char *, const char *);
__attribute__((__pure__)) int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *),
    strncmp(const char *, const char *, size_t), strcoll(const char *, const char *),
    strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
__attribute__((__pure__)) void *memchr(const void *, int, size_t);
__attribute__((__pure__)) char *strchr(const char *, int), *strrchr(const char *, int),
    *strstr(const char *, const char *), *strpbrk(const char *, const char *);

#endif
