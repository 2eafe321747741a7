// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify indvars
void is_signed(int *a, int n) { for (int i = 0; i < n; i++) a[i] = i; }
void bounded_by_test(int *a, unsigned from, unsigned to) { for (unsigned i = from; i < to; i++) a[i] = 1; }
void keep_may_wrap(int *a, unsigned from, unsigned to) { for (unsigned i = from; i != to; i++) a[i] = 1; }
