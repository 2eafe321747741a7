__attribute__((const)) int gain(int level);

void amplify(int *values, int n, int level) {
    for (int i = 1; i < n; i++)
        values[i] *= gain(level);
}
