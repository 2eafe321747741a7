long triangle(int n) { return (long)n * (n + 1) / 2; }
