// passes: mem2reg instcombine simplifycfg dse
void f(void), use(int *);
void overwritten(int *p) { *p = 1; *p = 2; }
void on_both_paths(int *p, int c) { *p = 1; if (c) *p = 2; else *p = 3, p[1] = 4; }
void never_read(int i) { int a[4]; a[i] = 1; }
void before_return(void) { int x; use(&x); x = 1; }
void keep_one_path(int *p, int c) { *p = 1; if (c) *p = 2; }
int keep_read_between(int *p, int *q) { *p = 1; int v = *q; *p = 2; return v; }
void keep_call_between(int *p) { *p = 1; f(); *p = 2; }
void keep_volatile(volatile int *p) { *p = 1; *p = 2; }
void keep_moving_address(int *a, int n) { for (int i = 0; i < n; i++) { a[i] = 0; if (a[i + 1]) break; } }
