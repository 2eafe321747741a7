/* Promotions, conversions and operators, both folded by the compiler and computed at run time. */
#include "check.h"
#include <limits.h>

#define BOTH(a, op, b, expected) (CHECK((a op b) == (expected)), CHECK((OPAQUE(a) op OPAQUE(b)) == (expected)))
#define CAST(type, a, expected) (CHECK((type)(a) == (expected)), CHECK((type)OPAQUE(a) == (expected)))

static void types(void) {
    CHECK(HAS_TYPE((char)1 + (char)1, int));
    CHECK(HAS_TYPE(1u + 1L, long));
    CHECK(HAS_TYPE(1uL + 1LL, unsigned long long));
    CHECK(HAS_TYPE(1LL + 1.0f, float));
    CHECK(HAS_TYPE((short)1 << 1L, int));
    CHECK(HAS_TYPE(0x80000000, unsigned) && HAS_TYPE(2147483648, long));
    CHECK(HAS_TYPE('a', int) && HAS_TYPE(sizeof 1, unsigned long));
    CHECK(HAS_TYPE(1 ? 1 : 1u, unsigned));
    CHECK(HAS_TYPE(1 ? (const int *)0 : (volatile void *)1, const volatile void *));
    CHECK(HAS_TYPE(1 ? (int *)0 : (void *)0, int *));
}

static void integers(void) {
    BOTH(-7, /, 2, -3);
    BOTH(-7, %, 2, -1);
    BOTH(-7, /, 2u, 2147483644u);
    BOTH(-1, <, 1u, 0);
    BOTH(-1L, <, 1u, 1);
    BOTH(-8, >>, 1, -4);
    BOTH(0x80000000u, >>, 31L, 1);
    BOTH(1L, <<, 40, 1099511627776);
    BOTH(ULONG_MAX, *, ULONG_MAX, 1);
    BOTH(ULONG_MAX, /, 10, 1844674407370955161);
    BOTH((unsigned char)200, +, (unsigned char)100, 300);
    CAST(signed char, 200, -56);
    CAST(unsigned short, -1, 65535);
    CAST(_Bool, 256, 1);
    CAST(long, UINT_MAX, 4294967295);
}

static void floats(void) {
    CAST(int, -2.9, -2);
    CAST(_Bool, 0.1, 1);
    CAST(unsigned, 4e9, 4000000000u);
    CAST(unsigned long, 1e19, 10000000000000000000u);
    CAST(double, ULONG_MAX, 0x1p64);
    CAST(float, 0x8000008000000001, 0x1.000002p63f);
    CAST(float, 0.1, 0.1f);
    BOTH(16777216.0f, +, 1.0f, 16777216.0f);
    double nan = OPAQUE(0.0) / 0.0;
    CHECK(nan != nan && !(nan < nan) && !(nan >= nan) && nan && !!nan);
    CHECK(1 / -OPAQUE(0.0) < 0);
}

static void updates(void) {
    unsigned char byte = 250;
    CHECK((byte += 10) == 4 && byte-- == 4 && byte == 3);
    int i = 7;
    CHECK((i *= 1.5) == 10);
    i = -8;
    CHECK((i /= 2u) == 2147483644);
    _Bool flag = 1;
    CHECK(++flag == 1 && --flag == 0 && --flag == 1);
    float f = 0.5f;
    CHECK(f++ == 0.5f && f == 1.5f);
    int a[3] = {0}, *p = a;
    *p++ += 5;
    p[1]--;
    CHECK(a[0] == 5 && a[2] == -1 && p - a == 1 && 2[a] == -1);
    p -= OPAQUE(1u);
    CHECK(p == a);
}

int main(void) {
    types();
    integers();
    floats();
    updates();
    return failures;
}
