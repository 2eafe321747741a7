int has_negative(const int *values, int n) {
    for (int i = 0; i < n; i++)
        if (values[i] < 0)
            return 1;
    return 0;
}
