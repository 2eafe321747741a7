int poll(const volatile int *status, const int *limit, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += *limit - *status;
    return total;
}
