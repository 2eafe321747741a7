// The edit distance between random words, by dynamic programming.
#include "common.h"

enum { LONGEST = 48 };

static int least(int a, int b) { return a < b ? a : b; }

static int distance(const char *a, int m, const char *b, int n) {
    int table[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= m; i++)
        table[i][0] = i;
    for (int j = 0; j <= n; j++)
        table[0][j] = j;
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            int replace = table[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            table[i][j] = least(replace, least(table[i - 1][j], table[i][j - 1]) + 1);
        }
    return table[m][n];
}

static int make_word(char *word) {
    int length = 8 + next_random() % (LONGEST - 8);
    for (int i = 0; i < length; i++)
        word[i] = 'a' + next_random() % 6;
    return length;
}

int main(void) {
    long total = 0;
    for (int round = 0; round < 200 * SCALE; round++) {
        char a[LONGEST], b[LONGEST];
        int m = make_word(a), n = make_word(b);
        total += distance(a, m, b, n);
    }
    printf("%ld\n", total);
}
