int sum(const int *values, int n) {
    int total = 0;
    for (int i = 0; i + 4 <= n; i += 4)
        total += values[i] + values[i + 1] + values[i + 2] + values[i + 3];
    return total;
}
