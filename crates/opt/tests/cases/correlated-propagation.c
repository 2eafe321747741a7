// passes: mem2reg instcombine simplifycfg correlated-propagation
void f(int);
void implied(int x) { if (x > 10) { f(0); if (x > 5) f(x / 4); } }
void ordered(int a, int b) { if (a < b) { f(0); if (b <= a) f(1); } }
void counter(int n) { for (int i = 0; i < n; i++) f(i % 8); }
void exhaustive(int x) { switch (x & 1) { case 0: f(3); break; case 1: f(4); } }
void keep_not_implied(int x) { if (x > 5) { f(0); if (x > 10) f(1); } }
void keep_other_signedness(int a, int b) { if (a < b) { f(0); if ((unsigned)a < (unsigned)b) f(1); } }
void keep_falling_counter(int n) { for (int i = 0; i > n; i--) f(i % 8); }
