// What clang turns into the parts of LLVM's IR that ours lacks.
#include <stdarg.h>
int printf(const char *, ...);

struct Point { float x, y, z; };
struct Three { char a, b, c; };
struct Mixed { long whole; double real; };
struct Large { int items[9]; const char *name; };
struct __attribute__((packed)) Bits { unsigned low : 5; int middle : 13; unsigned high : 6; };

int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
struct Large large = {{7, 8}, "large"};
int *inside = &grid[1][1];
double table[400] = {0.1, -1e300};

struct Point scaled(struct Point p, float by) { return (struct Point){p.x * by, p.y * by + 1, p.z}; }
struct Three turned(struct Three t) { return (struct Three){t.c, t.a, t.b}; }
struct Mixed halved(struct Mixed m) { return (struct Mixed){m.whole / 2, m.real / 2}; }
struct Large bumped(struct Large l, int at) { l.items[at]++; return l; }

int total(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    int sum = 0;
    while (count--) sum += va_arg(copy, int);
    va_end(list);
    return sum;
}

int squares(int n) {
    int room[n], sum = 0;
    for (int i = 0; i < n; i++) room[i] = i * i;
    for (int i = 0; i < n; i++) switch (i) { case 1: case 2: break; default: sum += room[i]; }
    return sum;
}

int main(void) {
    struct Point p = scaled((struct Point){1, 2, 3}, 1.5f);
    struct Three t = turned((struct Three){1, 2, -3});
    struct Mixed m = halved((struct Mixed){9, 9});
    struct Bits bits = {31, -5, 9};
    int product, zero = 0;
    bits.middle *= 3;
    printf("%g %g %g %d %d %ld %g\n", p.x, p.y, p.z, t.a, t.c, m.whole, m.real);
    printf("%d %s %d %d %g\n", bumped(large, 1).items[1], large.name, *inside, grid[zero + 1][2], table[1]);
    printf("%d %d %d %d %d\n", bits.low, bits.middle, bits.high, total(3, 1, 2, 3), squares(6));
    printf("%d %d %d\n", __builtin_mul_overflow(*inside, 1 << 30, &product), __builtin_clz(*inside), __builtin_isnan(m.real));
    return __builtin_expect(zero, 0);
}
