typedef struct item { int key : 5; union { long whole; char bytes[8]; }; struct item *next; } Item;
enum colour { RED, GREEN = 4 };
static Item items[] = {{1, {2}}, [2 ... 3] = {.bytes = "ab", &items[0]}};

int old(a, b) char a; { return a + b; }

double walk(int n, int grid[n][n], ...) {
    __builtin_va_list list;
    __builtin_va_start(list, grid);
    typeof(*grid) row;
    for (Item *p = items; p; p = p->next) {
        switch (p->key) {
        case RED: goto done;
        default: row[0] = ({ int sum; __builtin_add_overflow(n, p->whole, &sum) ?: sum; });
        }
    }
done:
    return _Generic(n, int: sizeof row, default: 0) + (Item){.key = n}.key * __builtin_va_arg(list, double);
}
