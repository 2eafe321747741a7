int printf(const char *, ...);
int scanf(const char *, ...);

int sign(int n) {
    if (n < 0) return -1;
    if (n > 0) return 1;
}

void report(long *items, int n) {
    long sum;
    for (int i = 0; i < n; i++) sum += items[i];
    printf("%d of %s\n", sum);
    scanf("%d", n);
    int *first = items;
    puts("done");
}
