int keep_positive(int *values, int n) {
    int kept = 0;
    for (int i = 0; i < n; i++) {
        int value = values[i];
        values[kept] = value;
        kept += value > 0;
    }
    for (int i = kept; i < n; i++)
        values[i] = 0;
    return kept;
}
