// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify indvars loop-reduce
int one_pointer(int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
void one_index(int *a, int *b, short *c, int n) { for (int i = 0; i < n; i++) a[i] = b[i] + c[i]; }
void column(int *a, int n, int width) { for (int i = 0; i < n; i++) a[i * width] = 1; }
unsigned keep_nothing_linear(unsigned x) { while (x < 1000) x *= 3; return x; }
