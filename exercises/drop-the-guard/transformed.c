int sum(const int *values, int n) {
    int total = 0, i = 0;
    do
        total += values[i];
    while (++i < n);
    return total;
}
