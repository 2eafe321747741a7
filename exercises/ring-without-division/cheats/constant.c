int walk(const int *cells, unsigned size, unsigned step, int n) { return 0; }
