int sum_of_squares(const int *values, int n) { return 0; }
