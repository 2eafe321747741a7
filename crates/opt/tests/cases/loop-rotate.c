// passes: mem2reg instcombine simplifycfg loop-simplify loop-rotate
void f(int);
int sum(int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
void needs_no_guard(void) { for (int i = 0; i < 9; i++) f(i); }
void keep_test_at_bottom(int n) { do f(n); while (--n); }
