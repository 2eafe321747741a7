// Writes random arithmetic as text, and evaluates it by recursive descent.
#include "common.h"

static char text[1 << 14], *end;
static const char *cursor;

static void write_expression(int depth) {
    if (depth == 0 || next_random() % 8 == 0) {
        for (int digits = 1 + next_random() % 3; digits > 0; digits--)
            *end++ = '1' + next_random() % 9;
        return;
    }
    *end++ = '(';
    write_expression(depth - 1);
    *end++ = "+-*/%"[next_random() % 5];
    write_expression(depth - 1);
    *end++ = ')';
}

static unsigned sum(void);

static unsigned factor(void) {
    unsigned value = 0;
    if (*cursor == '(') {
        cursor++;
        value = sum();
        cursor++;
    }
    while (*cursor >= '0' && *cursor <= '9')
        value = 10 * value + (*cursor++ - '0');
    return value;
}

static unsigned product(void) {
    for (unsigned value = factor();;)
        switch (*cursor++) {
        case '*': value *= factor(); break;
        case '/': value /= factor() | 1; break;
        case '%': value %= factor() | 1; break;
        default: cursor--; return value;
        }
}

static unsigned sum(void) {
    unsigned value = product();
    while (*cursor == '+' || *cursor == '-')
        value += *cursor++ == '+' ? product() : -product();
    return value;
}

int main(void) {
    unsigned checksum = 0;
    for (int round = 0; round < 100 * SCALE; round++) {
        cursor = end = text;
        write_expression(8);
        *end = 0;
        checksum = checksum * 7 + sum();
    }
    printf("%u\n", checksum);
}
