void add_all(const int *values, int n, int *total) {
    int sum = *total;
    for (int i = 0; i < n; i++)
        sum += values[i];
    *total = sum;
}
