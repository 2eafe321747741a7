void column_sums(int *sums, const int *cells, int n) {}
