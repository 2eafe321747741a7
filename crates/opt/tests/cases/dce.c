// passes: mem2reg dce
int effect(int);
__attribute__((const)) int pure(int);
int unused(int a, int b) { int t = a * b; pure(t); return a; }
void cycle(int n) { int total = 0; for (int i = 0; i < n; i++) total += i; }
void keep_call(int a) { effect(a + 1); }
void keep_volatile(volatile int *p) { *p; }
