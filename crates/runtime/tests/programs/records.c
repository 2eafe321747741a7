/* The layout of structs, unions and bit-fields, and passing them by value. */
#include "check.h"
#include <stddef.h>
#include <string.h>

struct padded { char c; double d; short s; };
struct __attribute__((packed)) packed { char c; int i; long l; };
struct aligned { char c; _Alignas(32) char d; };
struct bits { unsigned a : 3; int b : 5; unsigned : 0; unsigned c : 30; unsigned d : 4; _Bool e : 1; long f : 40; };
struct __attribute__((packed)) packed_bits { char c : 3; unsigned long wide : 64; unsigned rest : 20; };
struct nested { int a; union { struct { short low, high; }; int whole; }; };
struct flexible { int count; long items[]; };
struct empty {};
#pragma pack(push, 2)
struct capped { char c; long l; };
#pragma pack(pop)
enum __attribute__((packed)) small { SMALL = 200 };
enum large { LARGE = 1L << 40 };

_Static_assert(sizeof(struct padded) == 24 && offsetof(struct padded, s) == 16, "");
_Static_assert(sizeof(struct packed) == 13 && _Alignof(struct packed) == 1, "");
_Static_assert(sizeof(struct aligned) == 64 && offsetof(struct aligned, d) == 32, "");
_Static_assert(sizeof(struct bits) == 16 && sizeof(struct packed_bits) == 11, "");
_Static_assert(sizeof(struct flexible) == 8 && sizeof(struct empty) == 0 && sizeof(struct capped) == 10, "");
_Static_assert(offsetof(struct nested, high) == 6 && offsetof(struct flexible, items[2]) == 24, "");
_Static_assert((size_t)&((struct padded *)0)->d == 8, "");
_Static_assert(sizeof(enum small) == 1 && sizeof(enum large) == 8 && sizeof LARGE == 8, "");

static void bit_fields(void) {
    struct bits x = {7, -3, 1, 15, 1, -5};
    CHECK(x.a == 7 && x.b == -3 && x.c == 1 && x.d == 15 && x.e && x.f == -5);
    CHECK(x.a - 8 < 0 && (unsigned)x.a - 8 > 0);
    CHECK(x.a++ == 7 && x.a == 0);
    CHECK((x.b = 17) == -15 && (x.d += 3) == 2 && (x.e = 2) == 1);
    CHECK(x.c == 1 && x.f == -5);

    static struct packed_bits fixed = {-1, 0x8123456789abcdef, 0xfedcb};
    struct packed_bits built = {0};
    built.wide = OPAQUE(0x8123456789abcdef);
    built.c = -1;
    built.rest = 0xfedcb;
    CHECK(built.c == -1 && built.wide == fixed.wide && built.rest == fixed.rest && fixed.wide == 0x8123456789abcdef);
}

struct mixed { float x, y; int tag; };
struct three { char c[3]; };
struct big { long items[5]; };

__attribute__((noinline)) static struct mixed swap(struct mixed m) { return (struct mixed){m.y, m.x, -m.tag}; }
__attribute__((noinline)) static struct three rotate(struct three t) { return (struct three){{t.c[1], t.c[2], t.c[0]}}; }
__attribute__((noinline)) static struct big reverse(struct big b) {
    struct big result;
    for (int i = 0; i < 5; i++) result.items[i] = b.items[4 - i], b.items[4 - i] = 0;
    return result;
}

__attribute__((noinline)) static long difference(struct big a, struct big b) { return a.items[0] - b.items[0]; }

static void by_value(void) {
    struct mixed m = swap((struct mixed){1, 2, 3}), n;
    CHECK(m.x == 2 && m.y == 1 && m.tag == -3);
    CHECK((n = m).tag == -3 && (OPAQUE(0) ? n : swap(n)).x == 1);
    CHECK(rotate(rotate((struct three){"abc"})).c[0] == 'c');
    struct big b = {{1, 2, 3, 4, 5}};
    CHECK(reverse(b).items[0] == 5 && b.items[4] == 5);
    b = reverse(b);
    CHECK(b.items[0] == 5 && b.items[4] == 1);
    struct big shared = b;
    CHECK(difference(({ shared.items[0] = 9; shared; }), ({ shared.items[0] = 2; shared; })) == 7);
    m = (struct mixed){m.y, m.x, 0};
    CHECK(m.x == 1 && m.y == 2);
}

int main(void) {
    bit_fields();
    by_value();
    struct nested n = {.whole = 0x00020001};
    CHECK(n.low == 1 && n.high == 2);
    struct packed p = {1, 2, 3};
    CHECK(memcmp(&p, "\1\2\0\0\0\3\0\0\0\0\0\0", sizeof p) == 0);
    struct aligned a;
    CHECK(OPAQUE((size_t)&a) % 32 == 0);
    return failures;
}
