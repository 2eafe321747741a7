// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify loop-unroll
int three(int *a) { int total = 0; for (int i = 0; i < 3; i++) total += a[i]; return total; }
int keep_hundred(int *a) { int total = 0; for (int i = 0; i < 100; i++) total += a[i]; return total; }
int keep_unknown(int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
