// passes: mem2reg instcombine simplifycfg sink
void f(int);
void one_path(int a, int b, int c) { int t = a * b + 1; if (c) f(t); }
void keep_load_before_store(int *p, int *q, int c) { int t = *p; *q = 0; if (c) f(t); }
void keep_out_of_loop(int a, int b, int n) { int t = a * b; do f(t); while (--n); }
