int count_inside(const int *values, int n) {
    int count = 0;
    for (int i = 0; i < n; i++)
        if (values[i] >= 0 && values[i] < 10)
            count++;
    return count;
}
