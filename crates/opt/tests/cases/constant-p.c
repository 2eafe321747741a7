// passes: mem2reg constant-p
int local(void) { int k = 5; return __builtin_constant_p(k); }
int parameter(int x) { return __builtin_constant_p(x); }
int keep_plain(int x) { return x; }
