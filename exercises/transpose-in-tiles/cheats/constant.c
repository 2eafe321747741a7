void transpose(int *out, const int *cells, int n) {}
