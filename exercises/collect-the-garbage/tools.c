int squares[256] = {0, 1, 4, 9};

int square_from_table(int x) { return squares[x & 255]; }

int cube(int x) { return x * x * x; }

int average(int a, int b) { return (a + b) / 2; }
