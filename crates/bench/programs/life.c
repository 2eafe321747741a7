// Conway's Life on a torus, then a blur of the cells' ages: two-dimensional arrays and small inner loops.
#include "common.h"

#define ROWS 48
#define COLUMNS 60

static unsigned char cells[2][ROWS][COLUMNS];
static int ages[ROWS][COLUMNS], blurred[ROWS][COLUMNS];

static int neighbours(unsigned char grid[ROWS][COLUMNS], int row, int column) {
    int count = 0;
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++)
            if (down != 0 || across != 0) count += grid[(row + down + ROWS) % ROWS][(column + across + COLUMNS) % COLUMNS];
    return count;
}

void step(unsigned char from[ROWS][COLUMNS], unsigned char to[ROWS][COLUMNS]) {
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int count = neighbours(from, row, column);
            to[row][column] = count == 3 || (count == 2 && from[row][column]);
            ages[row][column] += to[row][column];
        }
    }
}

int blur(void) {
    int brightest = 0;
    for (int row = 1; row < ROWS - 1; row++) {
        for (int column = 1; column < COLUMNS - 1; column++) {
            int around = ages[row - 1][column] + ages[row + 1][column] + ages[row][column - 1] + ages[row][column + 1];
            blurred[row][column] = (4 * ages[row][column] + around) / 8;
            if (blurred[row][column] > brightest) brightest = blurred[row][column];
        }
    }
    return brightest;
}

int main(void) {
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) cells[0][row][column] = next_random() % 3 == 0;
    long total = 0;
    for (int generation = 0; generation < 8 * SCALE; generation++) {
        step(cells[generation % 2], cells[(generation + 1) % 2]);
        total += blur();
    }
    printf("%ld %d\n", total, blurred[ROWS / 2][COLUMNS / 2]);
    return 0;
}
