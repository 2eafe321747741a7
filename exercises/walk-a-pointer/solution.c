int sum(const int *values, int n) {
    int total = 0;
    for (const int *end = values + n; values != end; values++)
        total += *values;
    return total;
}
