int weight(int x);

int total(const int *values, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += weight(values[i]);
    return sum;
}
