int walk(const int *cells, unsigned size, unsigned step, int n) {
    int total = 0;
    unsigned at = 0;
    for (int i = 0; i < n; i++) {
        total += cells[at];
        at += step;
        if (at > size)
            at -= size;
    }
    return total;
}
