void clamp(int *value);

int clamped_sum(const int *values, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += values[i];
    clamp(&total);
    return total;
}
