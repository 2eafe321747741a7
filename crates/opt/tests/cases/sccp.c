// passes: mem2reg sccp
int f(void);
static const int table[] = {10, 20, 30};
int branch(void) { int x = 4, y; if (x > 3) y = x * 2; else y = f(); return y; }
int around_a_loop(int n) { int x = 1; while (n--) if (x != 1) x = 2; return x; }
int from_a_table(void) { int i = 1; return table[i]; }
int keep_varying(int c) { int x = 1; if (c) x = 2; return x; }
int keep_trapping(void) { int zero = 0; return 1 / zero; }
