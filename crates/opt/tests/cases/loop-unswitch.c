// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify licm loop-unswitch
void f(int);
void invariant(int n, int c) { for (int i = 0; i < n; i++) if (c) f(i); }
void keep_varying(int n, int c) { for (int i = 0; i < n; i++) if (c & i) f(i); }
