static const char points[26] = {1, 1, 1, 1, 1, 4, 1, 4, 1, 8, 4, 1, 1, 1, 1, 1, 8, 1, 1, 1, 1, 4, 4, 8, 4, 8};

int score(const char *word, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += points[word[i] - 'a'];
    return total;
}
