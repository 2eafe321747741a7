// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify loop-deletion
void empty(int n) { for (int i = 0; i < n; i++); }
int three_times(int n) { int total = 0; for (int i = 0; i < n; i++) total += 3; return total; }
void keep_may_not_end(unsigned n) { for (unsigned i = 0; i <= n; i++); }
void keep_volatile(volatile int *p, int n) { for (int i = 0; i < n; i++) *p; }
