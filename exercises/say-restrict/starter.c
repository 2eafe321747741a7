void add_all(int *total, const int *values, int n) {
    for (int i = 0; i < n; i++)
        *total += values[i];
}
