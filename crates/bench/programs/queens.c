// Counts the ways to place queens on a board so that none attacks another.
#include "common.h"
#include <stdbool.h>

enum { SIZE = 8 };

static int column_of[SIZE];

static bool is_safe(int row, int column) {
    for (int above = 0; above < row; above++) {
        int apart = column_of[above] - column;
        if (apart == 0 || apart == row - above || apart == above - row)
            return false;
    }
    return true;
}

static int place(int row, int forbidden) {
    if (row == SIZE)
        return 1;
    int ways = 0;
    for (int column = 0; column < SIZE; column++)
        if (row * SIZE + column != forbidden && is_safe(row, column)) {
            column_of[row] = column;
            ways += place(row + 1, forbidden);
        }
    return ways;
}

int main(void) {
    int total = 0;
    for (int round = 0; round < 3 * SCALE; round++)
        total += place(0, next_random() % (SIZE * SIZE));
    printf("%d\n", total);
}
