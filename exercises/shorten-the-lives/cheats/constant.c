long weigh(const long *v) { return 0; }
