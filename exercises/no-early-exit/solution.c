int has_negative(const int *values, int n) {
    int bits = 0;
    for (int i = 0; i < n; i++)
        bits |= values[i];
    return bits < 0;
}
