void twice(int *value) { *value *= 2; }

int steps(int n) {
    int count = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        count++;
    }
    int escapes = count;
    twice(&escapes);
    return escapes;
}
