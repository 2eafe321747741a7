// passes: mem2reg simplifycfg tailcallelim
int gcd(int a, int b) { if (!b) return a; return gcd(b, a % b); }
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
int keep_subtraction(int n) { return n ? n - keep_subtraction(n - 1) : 0; }
int keep_lent_local(int *p, int n) { int x = *p + 1; return n ? keep_lent_local(&x, n - 1) : x; }
