int has_next(unsigned x) { return x + 1 > x; }
