int classes(unsigned size) { return 0; }
