/* Declarations old and new, pointers to functions, and variable arguments. */
#include "check.h"
#include <stdarg.h>

double old_style(c, f, p) char c; float f; int *p; { return c + f + *p; }
int unprototyped();
static int add(int a, int b) { return a + b; }
static int (*choose(void))(int, int) { return add; }
inline int inline_with_symbol(int x) { return x + 1; }
extern int inline_with_symbol(int);
int renamed(void) __asm__("other_name");
int renamed(void) { return 8; }
extern int absent(void) __attribute__((weak));
static int counter(void) { static int count = 5; return count++; }

struct pair { long whole; double real; };
struct large { long items[3]; };

static double sum_list(const char *kinds, va_list list) {
    double sum = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i') sum += va_arg(list, int);
        if (*kinds == 'd') sum += va_arg(list, double);
        if (*kinds == 'l') sum += va_arg(list, struct large).items[2];
        if (*kinds == 'p') {
            struct pair pair = va_arg(list, struct pair);
            sum += pair.whole + pair.real;
        }
    }
    return sum;
}

static double sum_twice(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double sum = sum_list(kinds, list) + sum_list(kinds, copy);
    va_end(copy);
    va_end(list);
    return sum;
}

typedef int T;
static int shadows(T T) { return T * 2; }

int main(void) {
    int one = 1;
    CHECK(old_style(300, 0.5f, &one) == 45.5 && unprototyped(2, 3L) == 6);
    CHECK(choose()(1, 2) == 3 && (***choose())(3, 4) == 7 && choose() == &add);
    CHECK(inline_with_symbol(1) == 2 && renamed() == 8 && !absent && shadows(4) == 8);
    CHECK(counter() == 5 && counter() == 6);
    CHECK(sum_twice("iiiiiiidddddddddd", 1, 2, 3, 4, 5, 6, (char)7, .5f, .5, .5, .5, .5, .5, .5, .5, .5, .5) == 66);
    struct pair pair = {1, 0.25};
    CHECK(sum_twice("piiiiplp", pair, 1, 1, 1, 1, pair, (struct large){{0, 0, 9}}, pair) == 33.5);
    CHECK(sizeof __func__ == 5 && __func__[0] == 'm');
    return failures;
}

int unprototyped(int a, long b) { return a * b; }
