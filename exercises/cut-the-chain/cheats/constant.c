int apply(int which, int x) { return 0; }
