/* Jumps, switches and the order of evaluation. */
#include "check.h"

static void duff(char *to, const char *from, int count) {
    int rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { *to++ = *from++;
    case 3:      *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--rounds > 0);
    }
}

static int kind(unsigned long value) {
    switch (value) {
    default: return 0;
    case '0' ... '9': return 1;
    case 1000 ... 1L << 40: return 2;
    case -1: return 3;
    case 5: __attribute__((fallthrough));
    case 6: return 4;
    }
}

static int enters_loop_in_the_middle(int n) {
    int steps = 0;
    if (n % 2) goto odd;
    while (n > 0) {
        n--, steps += 10;
    odd:
        n--, steps += 1;
    }
    return steps;
}

static int order;
static int step(int digit, int result) { return order = order * 10 + digit, result; }

int main(void) {
    char copy[8] = "";
    duff(copy, "abcdefg", OPAQUE(6));
    CHECK(copy[5] == 'f' && copy[6] == 0);
    CHECK(kind('5') == 1 && kind(1L << 39) == 2 && kind(-1) == 3 && kind(5) == 4 && kind(999) == 0 && kind(-2) == 0);
    CHECK(enters_loop_in_the_middle(OPAQUE(5)) == 23 && enters_loop_in_the_middle(OPAQUE(4)) == 22);
    CHECK((step(1, 0) && step(2, 1)) || (step(3, 1) ? step(4, 0) : step(5, 0)) || (step(6, 0), step(7, 1)));
    CHECK(order == 13467);
    int sum = 0;
    for (int i = 0; i < 9; i++) {
        switch (i % 3) {
            int skipped;
        case 0: continue;
        case 1: skipped = i; sum += skipped; break;
        }
        sum += ({ if (i == 7) break; 100; });
    }
    CHECK(sum == 412);
    return failures;
}
