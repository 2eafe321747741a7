__attribute__((const)) int gain(int level);

void amplify(int *values, int n, int level) {
    for (int i = 0; i < n; i++)
        values[i] *= gain(level);
}
