long combine(long a, long b) { return a + 4 * b + 10; }
