// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify licm
int g;
void product(int *a, int n, int x, int y) { for (int i = 0; i < n; i++) a[i] = x * y; }
void load_of_other_type(int *a, int n, short *p) { for (int i = 0; i < n; i++) a[i] = *p; }
void promoted(short *a, int n) { for (int i = 0; i < n; i++) g += a[i]; }
void keep_may_alias(int *a, int n, int *p) { for (int i = 0; i < n; i++) a[i] = *p; }
void keep_may_trap(int *a, int n, int x, int y) { for (int i = 0; i < n; i++) if (a[i]) a[i] = x / y; }
void keep_volatile(short *a, int n, volatile int *p) { for (int i = 0; i < n; i++) a[i] = *p; }
void keep_store_that_may_fault(short *a, int n, int *p) { for (int i = 0; i < n; i++) if (a[i]) *p = i; }
