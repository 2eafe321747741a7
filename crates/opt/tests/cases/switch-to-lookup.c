// passes: mem2reg simplifycfg switch-to-lookup
int f(void);
int days(int m) { switch (m) { case 1: return 31; case 2: return 28; case 3: return 31; case 5: return 31; default: return 30; } }
int linear(int x) { switch (x) { case 0: return 5; case 1: return 7; case 2: return 9; case 3: return 11; } return f(); }
int keep_call(int x) { switch (x) { case 0: return 5; case 1: return f(); case 2: return 9; case 3: return 1; } return 0; }
int keep_sparse(int x) { switch (x) { case 0: return 5; case 100: return 2; case 2000: return 9; case 30000: return 1; } return 0; }
