// passes: mem2reg instcombine simplifycfg if-to-switch
void f(int);
void space(int c) { if (c == ' ' || c == '\t' || c == '\r') f(c); }
int chain(int x) { if (x == 1) return 9; if (x == 2) return 4; if (x == 4) return 7; if (x == 5) return 1; if (x == 7) return 3; if (x == 8) return 2; return 0; }
void keep_short(int c) { if (c == ' ' || c == '\t') f(c); }
void keep_far_apart(int c) { if (c == 1 || c == 100 || c == 1000) f(c); }
void keep_work_between(int c) { if (c == 1 || (f(0), c == 5) || c == 9) f(c); }
