int shares(int n, int scale, int parts) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += i * (scale / parts);
    return total;
}
