int dot(const int *a, const int *b, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += a[i] * b[i];
    return total;
}
