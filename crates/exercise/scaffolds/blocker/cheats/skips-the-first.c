void scale(int *values, int n, const int *restrict factor) {
    for (int i = 1; i < n; i++)
        values[i] *= *factor;
}
