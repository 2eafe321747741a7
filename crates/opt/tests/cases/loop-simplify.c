// passes: mem2reg instcombine simplifycfg loop-simplify
int f(int);
void two_ways_back(int n) { if (n) { again: n = f(n); if (n == 1) goto again; if (n == 2) goto again; } }
void keep_canonical(void) { do f(0); while (f(1)); }
void keep_irreducible(int c) { if (c) goto b; a: f(0); b: if (f(1)) goto a; }
void inner_exit_is_outer_latch(volatile int *p) { outer: *p = 1; inner: if (*p == 2) goto outer; if (*p == 3) goto inner; }
