// Dates. The local time zone is always UTC.
#include "../libc.h"

#include <time.h>

enum { DAY = 86400, THURSDAY = 4 };

static long floor_divide(long a, long b) { return a / b - (a % b < 0); }
static long floor_remainder(long a, long b) { return a - floor_divide(a, b) * b; }

// The days from the start of 1970 to the start of a month, which may be out of range.
static long days_before(long year, long month) {
    // Years that start in March have their leap day last.
    year += floor_divide(month - 2, 12);
    month = floor_remainder(month - 2, 12);
    long leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return 365 * year + leap_days + (153 * month + 2) / 5 - 719468;
}

static struct tm *break_down(time_t time, struct tm *date) {
    long days = floor_divide(time, DAY), seconds = floor_remainder(time, DAY);
    // 400 years have 146097 days, so this guess is never too late.
    long year = 1969 + floor_divide(days * 400, 146097), month = 0;
    while (days_before(year + 1, 0) <= days) year++;
    while (days_before(year, month + 1) <= days) month++;
    *date = (struct tm){
        .tm_sec = (int)(seconds % 60),
        .tm_min = (int)(seconds / 60 % 60),
        .tm_hour = (int)(seconds / 3600),
        .tm_mday = (int)(days - days_before(year, month) + 1),
        .tm_mon = (int)month,
        .tm_year = (int)(year - 1900),
        .tm_wday = (int)floor_remainder(days + THURSDAY, 7),
        .tm_yday = (int)(days - days_before(year, 0)),
        .tm_zone = "UTC",
    };
    return date;
}

static struct tm shared;

PUBLIC struct tm *gmtime(const time_t *time) { return break_down(*time, &shared); }
PUBLIC struct tm *localtime(const time_t *time) { return break_down(*time, &shared); }

PUBLIC time_t mktime(struct tm *date) {
    long days = days_before(date->tm_year + 1900L, date->tm_mon) + date->tm_mday - 1;
    time_t time = days * DAY + date->tm_hour * 3600L + date->tm_min * 60L + date->tm_sec;
    break_down(time, date);
    return time;
}
