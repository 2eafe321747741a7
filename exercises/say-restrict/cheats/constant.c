void add_all(int *total, const int *values, int n) {}
