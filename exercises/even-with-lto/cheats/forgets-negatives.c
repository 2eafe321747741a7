int weight(int x) {
    return 3 * x;
}
