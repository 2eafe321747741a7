int sum(const int *values, int n) {
    int total = 0;
    const int *end = values + n;
    do total += *values; while (++values != end);
    return total;
}
