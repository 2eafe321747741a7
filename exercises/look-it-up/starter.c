static int points(char letter) {
    static const char rare[] = "jqxz", middling[] = "fhkvwy";
    for (int i = 0; rare[i]; i++)
        if (rare[i] == letter)
            return 8;
    for (int i = 0; middling[i]; i++)
        if (middling[i] == letter)
            return 4;
    return 1;
}

int score(const char *word, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += points(word[i]);
    return total;
}
