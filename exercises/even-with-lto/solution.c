int weight(int x) {
    return x < 0 ? 0 : 3 * x;
}
