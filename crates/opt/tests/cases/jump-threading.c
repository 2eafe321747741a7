// passes: mem2reg instcombine simplifycfg jump-threading
void yes(void), no(void);
int ask(void);
void flag(int c) { int found = 0; if (c) { ask(); found = 1; } if (found) yes(); else no(); }
int same_test(int x) { int y = 0; if (x > 0) y = ask(); if (x > 0) yes(); return y; }
void keep_unknown(int a, int b) { if (a) yes(); if (b) no(); }
void keep_loop_header(void) { for (int go = 1; go; go = ask()) yes(); }
