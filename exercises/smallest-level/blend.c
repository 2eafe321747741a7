void blend(int *out, const int *values, int n) {
    for (int i = 0; i < n; i++)
        out[i] = out[i] * 3 + values[i];
}
