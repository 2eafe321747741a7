int limit(void) { return 255; }
