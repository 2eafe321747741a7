void scale(int *values, int n, const int *restrict factor) {
    for (int i = 0; i < n; i++)
        values[i] *= *factor;
}
