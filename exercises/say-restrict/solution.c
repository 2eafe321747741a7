void add_all(int *restrict total, const int *values, int n) {
    for (int i = 0; i < n; i++)
        *total += values[i];
}
