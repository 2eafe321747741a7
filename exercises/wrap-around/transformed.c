int has_next(unsigned x) { return 1; }
