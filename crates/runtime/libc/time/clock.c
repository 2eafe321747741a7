#include "../libc.h"

#include <sys/time.h>

static struct timespec now(clockid_t clock) {
    struct timespec time = {0, 0};
    __sys_clock_gettime(clock, &time);
    return time;
}

PUBLIC int clock_gettime(clockid_t clock, struct timespec *time) {
    return (int)__checked(__sys_clock_gettime(clock, time));
}

PUBLIC clock_t clock(void) {
    struct timespec used = now(CLOCK_PROCESS_CPUTIME_ID);
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / 1000;
}

PUBLIC time_t time(time_t *result) {
    time_t seconds = now(CLOCK_REALTIME).tv_sec;
    if (result) *result = seconds;
    return seconds;
}

PUBLIC int timespec_get(struct timespec *result, int base) {
    if (base != TIME_UTC) return 0;
    *result = now(CLOCK_REALTIME);
    return base;
}

PUBLIC int gettimeofday(struct timeval *result, void *zone) {
    struct timespec time = now(CLOCK_REALTIME);
    if (result) *result = (struct timeval){time.tv_sec, time.tv_nsec / 1000};
    return 0;
}

PUBLIC double difftime(time_t end, time_t start) { return (double)end - (double)start; }
