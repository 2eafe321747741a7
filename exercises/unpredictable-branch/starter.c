int keep_positive(int *values, int n) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (values[i] > 0)
            values[kept++] = values[i];
    for (int i = kept; i < n; i++)
        values[i] = 0;
    return kept;
}
