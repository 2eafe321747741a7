int weight(int x) { return 0; }
