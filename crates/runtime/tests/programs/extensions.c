/* The GNU extensions and builtins that systems code uses. */
#define _GNU_SOURCE
#include "check.h"
#include <byteswap.h>
#include <limits.h>

#define max(a, b) ({ __auto_type a_ = (a); __auto_type b_ = (b); a_ > b_ ? a_ : b_; })
#define container_of(pointer, type, member) ((type *)((void *)(pointer) - __builtin_offsetof(type, member)))
#define is_constant(x) (sizeof(int) == sizeof(*(8 ? ((void *)((long)(x) * 0l)) : (int *)8)))
#define name_of(x) _Generic((x), int: 'i', const char *: 's', char *: 'm', default: '?')
#define BITS(builtin, value, expected) (CHECK(builtin(value) == (expected)), CHECK(builtin(OPAQUE(value)) == (expected)))

int variable;
char sized[__builtin_constant_p(variable) ? 1 : __builtin_popcount(7)];

static int started;
__attribute__((constructor)) static void start_last(void) { started = started * 10 + 2; }
__attribute__((constructor(200))) static void start_first(void) { started = started * 10 + 1; }

static int interpret(const char *code) {
    static const void *const operations[] = {&&stop, &&increment, &&twice};
    int value = 0;
    goto *operations[*code++ - '0'];
increment:
    value++;
    goto *operations[*code++ - '0'];
twice:
    value *= 2;
    goto *(*code ? operations[*code++ - '0'] : &&stop);
stop:
    return value;
}

static void bits(void) {
    BITS(__builtin_clz, 1, 31);
    BITS(__builtin_clzl, 1, 63);
    BITS(__builtin_ctzll, 1LL << 40, 40);
    BITS(__builtin_popcountl, -1, 64);
    BITS(__builtin_parity, 7, 1);
    BITS(__builtin_ffs, 0, 0);
    BITS(__builtin_ffs, 8, 4);
    BITS(__builtin_clrsb, -1, 31);
    BITS(__builtin_clrsb, 5, 28);
    BITS(__builtin_bswap16, 0x1234, 0x3412);
    BITS(__builtin_bswap32, 0x12345678, 0x78563412);
    BITS(__builtin_bswap64, 0xff, 0xff00000000000000);
}

#define OVERFLOWS(op, a, b, type, overflows, wrapped) do { \
        type result; \
        CHECK(__builtin_##op##_overflow(OPAQUE(a), OPAQUE(b), &result) == overflows && result == (wrapped)); \
    } while (0)

static void overflow(void) {
    OVERFLOWS(add, INT_MAX, 1, int, 1, INT_MIN);
    OVERFLOWS(usub, 0u, 1u, unsigned, 1, UINT_MAX);
    OVERFLOWS(smull, 1L << 32, 1L << 30, long, 0, 1L << 62);
    OVERFLOWS(mul, 1uL << 32, 1uL << 32, unsigned long, 1, 0);
    OVERFLOWS(add, LONG_MAX, LONG_MAX, unsigned long, 0, ULONG_MAX - 1);
    OVERFLOWS(add, ULONG_MAX, -1, unsigned long, 0, ULONG_MAX - 1);
    OVERFLOWS(add, ULONG_MAX, 1, int, 1, 0);
    OVERFLOWS(sub, 0uL, 1uL << 63, long, 0, LONG_MIN);
    OVERFLOWS(sub, -1, ULONG_MAX, long, 1, 0);
    OVERFLOWS(sub, 1, 2, unsigned, 1, UINT_MAX);
    OVERFLOWS(mul, -1, 1uL << 63, long, 0, LONG_MIN);
    OVERFLOWS(mul, -1, 0u, unsigned char, 0, 0);
    OVERFLOWS(mul, -16, -8, signed char, 1, -128);
    OVERFLOWS(mul, -2, 1uL << 63, long, 1, 0);
}

int main(void) {
    bits();
    overflow();
    int i = 1;
    CHECK(max(i++, 0.5) == 1 && i == 2);
    CHECK((i++ ?: 9) == 2 && i == 3 && (OPAQUE(0) ?: 9) == 9);
    struct item { long key; int link; } item = {42};
    CHECK(container_of(&item.link, struct item, link)->key == 42);
    CHECK(is_constant(3 * 4) && !is_constant(i) && sizeof sized == 3);
    CHECK(name_of(i) == 'i' && name_of("text") == 'm' && name_of(1.0) == '?');
    CHECK(sizeof __builtin_choose_expr(0, 1, 'a' + 1L) == 8 && __builtin_expect(i, 0) == 3);
    CHECK(__builtin_constant_p(1 + 2) && !__builtin_constant_p(i++) && i == 3);
    CHECK(__builtin_sqrt(OPAQUE(2.25)) == 1.5 && __builtin_fabsf(OPAQUE(-2.0f)) == 2 && __builtin_abs(OPAQUE(-3)) == 3);
    CHECK(__builtin_isnan(OPAQUE(__builtin_nan(""))) && __builtin_isinf(-__builtin_inf()) && __builtin_signbit(OPAQUE(-0.0)));
    CHECK(started == 12 && interpret("11210") == 5 && interpret("122") == 4);
    char *printed;
    CHECK(asprintf(&printed, "%x", bswap_16(0x1234)) == 4 && __builtin_strcmp(printed, "3412") == 0);
    char text[4];
    __builtin_memcpy(text, "abc", 4);
    __builtin_prefetch(text);
    __asm__ volatile("" ::: "memory");
    CHECK(__builtin_strlen(text) == 3 && __builtin_strlen("four") == 4);
    CHECK(0b101 == 5 && '\e' == 27 && 'ab' == 0x6162 && '\xff' == -1 && u'가' == 0xac00 && sizeof u8"é" == 3);
    int 합계 = 1, যোগ = 2;
    CHECK(합계 + যোগ == 3);
    return failures;
}
