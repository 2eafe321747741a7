int every_fourth(const int *values, int n) {
    int total = 0;
    for (int i = 0; i < n; i += 4)
        total += values[i];
    return total;
}
