int diagonal(const int *cells, long n) {
    int total = 0;
    for (long i = 0; i < n; i++)
        total += cells[i * n + i];
    return total;
}
