#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

static const char *random_format(const char *length, const char *letters) {
    static const char *const precisions[] = {"", "", ".", ".0", ".1", ".3", ".10", ".17", ".40"};
    static char format[32];
    char *end = format;
    *end++ = '%';
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (below(4) == 0) *end++ = *flag;
    if (below(2)) end += sprintf(end, "%d", 1 + below(30));
    const char *precision = PICK(precisions);
    sprintf(end, "%s%s%c|", precision, length, letters[below((int)strlen(letters))]);
    fputs(format, stdout);
    return format;
}

static void parse(const char *text) {
    char *end;
    errno = 0;
    double value = strtod(text, &end);
    int error = errno;
    printf("%.60s: %a %d %d %a\n", text, value, (int)(end - text), error, strtof(text, NULL));
}

static void parse_integer(const char *text, int base) {
    char *end;
    errno = 0;
    long value = strtol(text, &end, base);
    int error = errno;
    printf("%s: %ld %d %d %lu\n", text, value, (int)(end - text), error, strtoul(text, NULL, base));
}

int main(void) {
    static const double edges[] = {0,   -0.,    0.5,     1.5,     2.5,          0.05,     9.9999995, 1e-5,
                                   1e5, 1e23, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
    static const char *const lengths[] = {"hh", "h", "", "l", "ll", "z"};
    for (int i = 0; i < 6000; i++) {
        const char *format = random_format("", "feEgGa");
        printf(" %d\n", printf(format, i % 5 ? any_double() : PICK(edges)));
        format = random_format(PICK(lengths), "diuoxX");
        int shift = below(64);
        printf(" %d\n", printf(format, i % 9 ? (int64_t)next() >> shift : 0));
    }

    char text[1200];
    int count;
    printf("%5s|%-5s|%.2s|%c|%3c|%%|%*d|%-*.*f|%p|%p%n\n", "a", "b", "cde", 'f', 'g', -4, 1, 8, 2, 3.14159, (void *)0,
           (void *)0xbeef, &count);
    volatile size_t room = 4;
    printf("%d %d %s %d\n", count, snprintf(text, room, "%d", 123456), text, snprintf(NULL, 0, "%900d", 1));
    printf("%" PRId64 " %" PRIx8 " %3000d %.1100f\n", INT64_MIN, UINT8_MAX, 1, DBL_TRUE_MIN);

    static const char *const numbers[] = {
        "", "-", ".", "+.5e", "1e+", " 0x", "0x.8p1", "0X1.fffffffffffff8p1023", "-INFINITYx", "infi", "nan(a_1)", "nan(",
        "1e400", "1e-400", "0e999999999999999999999", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.2.3",
        "9007199254740993", "9007199254740993.0000000000000000000000001", "1.7976931348623158e308", "16777217.0000000001",
        "0x123456789abcdef0123456789p-10", "1.7976931348623159e308", "3.4028235677973366e38", "0.1", "000.00012e4"};
    for (size_t i = 0; i < COUNT(numbers); i++) parse(numbers[i]);
    for (int i = 0; i < 2000; i++) {
        double value = any_double();
        sprintf(text, i % 8 ? "%.*e" : "%.*a", below(i % 50 ? 22 : 1000), value);
        parse(text);
    }

    static const char *const integers[] = {"", " +12x", "-0x1F", "0x", "017", "z", "9223372036854775807",
                                           "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
                                           "18446744073709551615", "18446744073709551616", "-1"};
    static const int bases[] = {0, 2, 10, 16, 36};
    for (size_t i = 0; i < COUNT(integers); i++)
        for (size_t base = 0; base < COUNT(bases); base++) parse_integer(integers[i], bases[base]);
}
