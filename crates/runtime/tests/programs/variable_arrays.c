/* Variable-length arrays: their sizes, their pointers, and how long they live. */
#include "check.h"

static int trace(int n, int matrix[n][n]) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += matrix[i][i];
    CHECK(sizeof *matrix == n * sizeof(int));
    return sum;
}

static void sizes(int n) {
    typedef int Row[n];
    n++;
    Row grid[n], *row = grid;
    CHECK(sizeof(Row) == 12 && sizeof grid == 48);
    row += 2;
    CHECK(row - grid == 2 && (char *)++row - (char *)grid == 36);
    CHECK(sizeof(char[n++]) == 4 && n == 5);
    CHECK(sizeof *row++ == 12 && row - grid == 4);
    __typeof__(grid) copy;
    CHECK(sizeof copy == sizeof grid);
    int flat[6] = {0, 1, 2, 3, 4, 5};
    CHECK(((int (*)[n - 2])flat)[1][1] == 4);
}

/* Each of these would run out of stack if leaving a scope did not free its array. */
static void lifetimes(int n) {
    int rounds = 0;
    for (int i = 0; i < 200; i++) {
        volatile char buffer[n];
        buffer[n - 1] = 1;
        if (i % 2) continue;
        rounds += buffer[n - 1];
    }
again:;
    volatile char buffer[n];
    buffer[0] = 1;
    rounds += buffer[0];
    if (rounds < 300) goto again;
    for (int i = 0; i < 200; i++) rounds += ({ volatile char inner[n]; inner[0] = 1; });
    CHECK(rounds == 500 && buffer[0] == 1);
}

int main(void) {
    int matrix[2][2] = {{1, 2}, {3, 4}};
    CHECK(trace(2, matrix) == 5);
    sizes(OPAQUE(3));
    lifetimes(OPAQUE(200000));
    char *blocks[3];
    for (int i = 0; i < 3; i++) *(blocks[i] = __builtin_alloca(OPAQUE(24))) = i;
    CHECK(*blocks[0] == 0 && *blocks[1] == 1 && *blocks[2] == 2);
    return failures;
}
