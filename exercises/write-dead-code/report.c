int report(int *out, int x) {
    int square = x * x;
    int cube = square * x;
    int unused = (cube + *out) * (cube - 1);
    if (x > 0)
        *out = square;
    int also_unused = unused / 2;
    return x + 1;
}
