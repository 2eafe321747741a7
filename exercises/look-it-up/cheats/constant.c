int score(const char *word, int n) { return 0; }
