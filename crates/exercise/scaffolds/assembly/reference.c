long times_five(long x) { return 5 * x; }
