void transpose(int *out, const int *cells, int n) {
    for (int top = 0; top < n; top += 8)
        for (int left = 0; left < n; left += 8)
            for (int row = top; row < top + 8; row++)
                for (int column = left; column < left + 8; column++)
                    out[row * n + column] = cells[row * n + column];
}
