// passes: mem2reg instcombine simplifycfg
void f(void);
void empty_arms(int c) { if (c) {} else {} f(); }
void digit(int c) { if (c >= '0' && c <= '9') f(); }
void run_of_cases(int c) { switch (c) { case 3: case 4: case 5: f(); } }
int two_returns(int c, int x) { if (c) return x * x; return 0; }
void same_address(int *p, int c) { if (c) *p = 1; else *p = 2; }
void keep_two_addresses(int *p, int *q, int c) { if (c) *p = 1; else *q = 2; }
void keep_real_test(int c) { if (c) f(); }
void keep_two_variables(int a, int b) { if (a > 0 && b < 9) f(); }
