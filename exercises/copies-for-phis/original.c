int shuffle(int a, int b, int n) {
    for (int i = 0; i < n; i++) {
        int old_a = a, old_b = b;
        a = old_b;
        b = old_a;
    }
    return 2 * a + b;
}
