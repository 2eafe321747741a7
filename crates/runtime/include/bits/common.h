#ifndef _BITS_COMMON_H
#define _BITS_COMMON_H

/* What most headers share. All of them stay short, since they are parsed in every compilation. */
typedef unsigned long size_t;
#undef NULL
#define NULL ((void *)0)

/* Declares a function only so that a call to it is refused, with the reason. */
#define __unsupported(why) __attribute__((__unavailable__(why)))

#endif
