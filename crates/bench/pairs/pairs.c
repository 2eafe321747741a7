/* Pairs of functions that do the same job. Runs the one named by its argument, and prints the nanoseconds. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#define N (1 << 18)
#define SIDE 1024
#define MEASURED __attribute__((noipa)) long

static unsigned numbers[N];
static double reals[2048];
static long matrix[SIDE][SIDE];

/* Each step needs the one before, as when a number is split into digits. */
static inline long chain(unsigned divisor) {
    unsigned x = 0;
    for (int i = 0; i < N; i++) x = (x + numbers[i]) / divisor;
    return x;
}

unsigned ten = 10;
MEASURED division(void) { return chain(ten); }
MEASURED reciprocal(void) { return chain(10); }

MEASURED branch(void) {
    long total = 0;
    for (int i = 0; i < N; i++)
        if (numbers[i] < 1u << 30) {
            __asm__ volatile(""); /* keeps the branch */
            total += numbers[i];
        }
    return total;
}

MEASURED cmov(void) {
    long total = 0;
    for (int i = 0; i < N; i++) {
        long sum = total + numbers[i];
        total = numbers[i] < 1u << 30 ? sum : total;
    }
    return total;
}

MEASURED columns(void) {
    long total = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++) total += matrix[i][j];
    return total;
}

MEASURED rows(void) {
    long total = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) total += matrix[i][j];
    return total;
}

MEASURED one_accumulator(void) {
    double a = 0;
    for (int round = 0; round < 200; round++)
        for (int i = 0; i < 2048; i++) a += reals[i];
    return a;
}

MEASURED four_accumulators(void) {
    double a = 0, b = 0, c = 0, d = 0;
    for (int round = 0; round < 200; round++)
        for (int i = 0; i < 2048; i += 4) a += reals[i], b += reals[i + 1], c += reals[i + 2], d += reals[i + 3];
    return a + b + c + d;
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv) {
#define NAMED(function) {#function, function}
    static const struct { const char *name; long (*run)(void); } functions[] = {
        NAMED(division), NAMED(reciprocal), NAMED(branch), NAMED(cmov),
        NAMED(columns), NAMED(rows), NAMED(one_accumulator), NAMED(four_accumulators),
    };
    unsigned long seed = 1;
    for (int i = 0; i < N; i++) numbers[i] = (seed = seed * 6364136223846793005 + 1) >> 33;
    for (int i = 0; i < 2048; i++) reals[i] = i;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) matrix[i][j] = i + j;
    for (unsigned i = 0; i < sizeof functions / sizeof *functions; i++)
        if (argc == 2 && !strcmp(argv[1], functions[i].name)) {
            long start = now();
            functions[i].run();
            printf("%ld\n", now() - start);
            return 0;
        }
    return 1;
}
