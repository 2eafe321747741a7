void transpose(int *out, const int *cells, int n) {
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++)
            out[column * n + row] = cells[row * n + column];
}
