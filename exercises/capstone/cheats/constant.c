void brighten(int *pixels, int n, const int *amount, int *clipped) {}
