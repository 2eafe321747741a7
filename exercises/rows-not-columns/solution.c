void column_sums(int *sums, const int *cells, int n) {
    for (int column = 0; column < n; column++)
        sums[column] = 0;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++)
            sums[column] += cells[row * n + column];
}
