long tick(void) { return 3; }
