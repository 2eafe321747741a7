int shares(int n, int scale, int parts) {
    int total = 0, each = scale / parts;
    for (int i = 0; i < n; i++)
        total += i * each;
    return total;
}
