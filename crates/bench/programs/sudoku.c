// Backtracking over bit masks, for Sudoku and for the queens problem.
#include "common.h"

#include <stdbool.h>

struct board {
    char cells[81];
    unsigned short rows[9], columns[9], boxes[9];
    long guesses;
};

static int box_of(int cell) { return cell / 27 * 3 + cell % 9 / 3; }

static void toggle(struct board *board, int cell, int digit) {
    board->rows[cell / 9] ^= 1 << digit;
    board->columns[cell % 9] ^= 1 << digit;
    board->boxes[box_of(cell)] ^= 1 << digit;
}

static int count_bits(unsigned bits) {
    int count = 0;
    for (; bits; bits &= bits - 1) count++;
    return count;
}

bool solve(struct board *board) {
    int best = -1, fewest = 10;
    unsigned choices = 0;
    for (int cell = 0; cell < 81 && fewest > 1; cell++) {
        if (board->cells[cell]) continue;
        unsigned open = ~(board->rows[cell / 9] | board->columns[cell % 9] | board->boxes[box_of(cell)]) & 0x3fe;
        if (count_bits(open) < fewest) {
            fewest = count_bits(open);
            best = cell;
            choices = open;
        }
    }
    if (best < 0) return true;
    for (int digit = 1; digit <= 9; digit++) {
        if (!(choices >> digit & 1)) continue;
        board->guesses++;
        board->cells[best] = digit;
        toggle(board, best, digit);
        if (solve(board)) return true;
        toggle(board, best, digit);
    }
    board->cells[best] = 0;
    return false;
}

long queens(unsigned all, unsigned columns, unsigned rising, unsigned falling) {
    if (columns == all) return 1;
    long count = 0;
    for (unsigned open = all & ~(columns | rising | falling); open; open &= open - 1) {
        unsigned bit = open & -open;
        count += queens(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
    }
    return count;
}

int main(void) {
    long total = 0;
    for (int round = 0; round < 25 * SCALE; round++) {
        struct board board = {0};
        int shift = next_random() % 9;
        for (int cell = 0; cell < 81; cell++) {
            if (next_random() % 5 >= 2) continue;
            board.cells[cell] = 1 + (cell / 9 * 3 + cell / 27 + cell % 9 + shift) % 9;
            toggle(&board, cell, board.cells[cell]);
        }
        total += solve(&board) + board.guesses + queens((1 << (7 + round % 2)) - 1, 0, 0, 0);
    }
    printf("%ld\n", total);
    return 0;
}
