/* A little of everything that compilers make: recursion, tables, pointers to functions, vectors, copies. */
struct record { long fields[40]; };

static unsigned seed = 1;
static int numbers[3000];
static double grid[96][96];
static struct record records[8];

static unsigned next(void) { return (seed = seed * 1103515245 + 12345) >> 8; }
static int ascending(int a, int b) { return a < b; }
static int descending(int a, int b) { return a > b; }

static void sort(int *items, int n, int (*before)(int, int)) {
    if (n < 2) return;
    int pivot = items[n / 2], i = 0, j = n - 1;
    while (i <= j) {
        while (before(items[i], pivot)) i++;
        while (before(pivot, items[j])) j--;
        if (i <= j) { int t = items[i]; items[i++] = items[j]; items[j--] = t; }
    }
    sort(items, j + 1, before);
    sort(items + i, n - i, before);
}

static int interpret(int x) {
    for (int i = 0; i < 3000; i++)
        switch (numbers[i] & 7) {
        case 0: x += i; break;
        case 1: x ^= x >> 3; break;
        case 2: x = x % 1000 * 3; break;
        case 3: x /= i | 1; break;
        case 4: x -= numbers[i / 2]; break;
        case 5: x = x > 0 && i > 9 ? -x : x; break;
        default: x++;
        }
    return x;
}

int main(void) {
    for (int i = 0; i < 3000; i++) numbers[i] = next() % 10000;
    int result = interpret(1);
    sort(numbers, 3000, result & 1 ? ascending : descending);
    for (int i = 0; i < 96; i++)
        for (int j = 0; j < 96; j++) grid[j][i] = numbers[i + j] * 0.5;
    for (int i = 1; i < 96; i++)
        for (int j = 0; j < 96; j++) grid[i][j] += grid[i - 1][j] / 3;
    for (int i = 1; i < 8; i++) {
        struct record fresh = {{i}};
        records[i] = i & 1 ? fresh : records[i - 1];
    }
    result += (int)(grid[95][7] * (long double)records[6].fields[0]);
    sys(1, 1, (long)&result, sizeof result);
    return result & 127;
}
