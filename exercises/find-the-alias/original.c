void add_all(const int *values, int n, int *total) {
    for (int i = 0; i < n; i++)
        *total += values[i];
}
