int pad(int x) {
    int zero = 0;
    return (x + zero) * (x + 1) + zero;
}
