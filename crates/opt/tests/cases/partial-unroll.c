// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify partial-unroll
float sum(float *a, long n) { float total = 0; for (long i = 0; i < n; i++) total += a[i]; return total; }
int keep_unknown_count(char *s) { int n = 0; while (s[n]) n++; return n; }
