#include "../libc.h"

#include <stdio.h>
#include <time.h>

static const char *const DAYS[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char *const MONTHS[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};

enum { FIELD_SIZE = 64 };

// The week of ISO 8601, which belongs to the year of its Thursday.
static struct tm thursday_of(const struct tm *date) {
    struct tm thursday = {.tm_year = date->tm_year, .tm_mday = date->tm_yday + 4 - (date->tm_wday + 6) % 7};
    mktime(&thursday);
    return thursday;
}

static size_t write_field(char *field, char letter, const struct tm *date) {
    const char *day = DAYS[(unsigned)date->tm_wday % 7], *month = MONTHS[(unsigned)date->tm_mon % 12];
    int year = date->tm_year + 1900;
    switch (letter) {
    case 'a': return sprintf(field, "%.3s", day);
    case 'A': return sprintf(field, "%s", day);
    case 'b':
    case 'h': return sprintf(field, "%.3s", month);
    case 'B': return sprintf(field, "%s", month);
    case 'c': return strftime(field, FIELD_SIZE, "%a %b %e %T %Y", date);
    case 'C': return sprintf(field, "%02d", year / 100);
    case 'd': return sprintf(field, "%02d", date->tm_mday);
    case 'D':
    case 'x': return strftime(field, FIELD_SIZE, "%m/%d/%y", date);
    case 'e': return sprintf(field, "%2d", date->tm_mday);
    case 'F': return strftime(field, FIELD_SIZE, "%Y-%m-%d", date);
    case 'g': return sprintf(field, "%02d", (thursday_of(date).tm_year + 1900) % 100);
    case 'G': return sprintf(field, "%d", thursday_of(date).tm_year + 1900);
    case 'H': return sprintf(field, "%02d", date->tm_hour);
    case 'I': return sprintf(field, "%02d", (date->tm_hour + 11) % 12 + 1);
    case 'j': return sprintf(field, "%03d", date->tm_yday + 1);
    case 'm': return sprintf(field, "%02d", date->tm_mon + 1);
    case 'M': return sprintf(field, "%02d", date->tm_min);
    case 'n': return sprintf(field, "\n");
    case 'p': return sprintf(field, date->tm_hour < 12 ? "AM" : "PM");
    case 'r': return strftime(field, FIELD_SIZE, "%I:%M:%S %p", date);
    case 'R': return strftime(field, FIELD_SIZE, "%H:%M", date);
    case 'S': return sprintf(field, "%02d", date->tm_sec);
    case 't': return sprintf(field, "\t");
    case 'T':
    case 'X': return strftime(field, FIELD_SIZE, "%H:%M:%S", date);
    case 'u': return sprintf(field, "%d", (date->tm_wday + 6) % 7 + 1);
    case 'U': return sprintf(field, "%02d", (date->tm_yday + 7 - date->tm_wday) / 7);
    case 'V': return sprintf(field, "%02d", thursday_of(date).tm_yday / 7 + 1);
    case 'w': return sprintf(field, "%d", date->tm_wday);
    case 'W': return sprintf(field, "%02d", (date->tm_yday + 7 - (date->tm_wday + 6) % 7) / 7);
    case 'y': return sprintf(field, "%02d", year % 100);
    case 'Y': return sprintf(field, "%d", year);
    case 'z': return sprintf(field, "+0000");
    case 'Z': return sprintf(field, "UTC");
    case '%': return sprintf(field, "%%");
    default: return sprintf(field, "%%%c", letter);
    }
}

PUBLIC size_t strftime(char *text, size_t size, const char *format, const struct tm *date) {
    size_t length = 0;
    for (; *format; format++) {
        char field[FIELD_SIZE];
        size_t field_length = 1;
        field[0] = *format;
        if (*format == '%' && format[1]) {
            if ((format[1] == 'E' || format[1] == 'O') && format[2]) format++;
            field_length = write_field(field, *++format, date);
        }
        if (length + field_length >= size) return 0;
        for (size_t i = 0; i < field_length; i++) text[length++] = field[i];
    }
    if (length < size) text[length] = 0;
    return length;
}

PUBLIC char *asctime(const struct tm *date) {
    static char text[FIELD_SIZE];
    strftime(text, sizeof text, "%c\n", date);
    return text;
}

PUBLIC char *ctime(const time_t *time) { return asctime(localtime(time)); }
