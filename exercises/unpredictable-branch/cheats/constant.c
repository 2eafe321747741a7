int keep_positive(int *values, int n) { return 0; }
