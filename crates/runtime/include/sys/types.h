#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

#include <bits/common.h>

typedef long ssize_t, off_t, time_t, clock_t, int64_t;
typedef int pid_t, int32_t;
typedef short int16_t;
typedef signed char int8_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned u_int, uint, u_int32_t;
typedef unsigned long u_long, ulong, u_int64_t;

#endif
