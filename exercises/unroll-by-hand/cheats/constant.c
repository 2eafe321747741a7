int sum(const int *values, int n) { return 0; }
