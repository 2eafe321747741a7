static int square(int x) { return x * x; }

static int (*const transform)(int) = square;

int sum_of_squares(const int *values, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += transform(values[i]);
    return total;
}
