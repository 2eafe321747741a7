// passes: mem2reg simplifycfg split-returns
int f(void);
int two_ways(int c) { int x = 0; if (c) x = f(); return x; }
int keep_work_after_the_join(int c) { int x = 0; if (c) x = f(); return x + 1; }
