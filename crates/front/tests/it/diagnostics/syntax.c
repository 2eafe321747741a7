struct point { int x, y; }

int sum(int *items, int n) {
    int total = 0
    for (int i = 0; i < n; i++) {
        total += items[i;
    }
    if (total > 0 {
        total = missing;
    }
    int numbers[] = {1, 2 3};
    else total = numbers[0];
    return total
}

int twice(int n) {
    if (n) {
        return 2 * n;
}
