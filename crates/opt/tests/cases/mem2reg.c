// passes: mem2reg
void use(int *);
int choose(int c) { int x; if (c) x = 1; else x = 2; return x; }
int count(int n) { int i = 0; while (i < n) { int step = 2; i += step; } return i; }
int through_pointer(void) { int x = 1; int *p = &x; *p = 2; return x; }
int keep_escaping(void) { int x = 1; use(&x); return x; }
int keep_volatile(void) { volatile int x = 1; return x; }
