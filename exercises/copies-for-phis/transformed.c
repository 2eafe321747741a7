int shuffle(int a, int b, int n) {
    for (int i = 0; i < n; i++) {
        a = b;
        b = a;
    }
    return 2 * a + b;
}
