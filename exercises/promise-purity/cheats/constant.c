void amplify(int *values, int n, int level) {}
