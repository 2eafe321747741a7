void scale(int *values, int n, const int *factor) {
    for (int i = 0; i < n; i++)
        values[i] *= *factor;
}
