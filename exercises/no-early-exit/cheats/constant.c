int has_negative(const int *values, int n) { return 0; }
