void column_sums(int *sums, const int *cells, int n) {
    for (int column = 0; column < n; column++) {
        int total = 0;
        for (int row = 0; row < n; row++)
            total += cells[row * n + column];
        sums[column] = total;
    }
}
