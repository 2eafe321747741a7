// passes: mem2reg instcombine simplifycfg if-convert
int maximum(int a, int b) { if (a > b) return a; return b; }
int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
double least(double a, double b) { return a < b ? a : b; }
int keep_load(int *p) { return p ? *p : 0; }
int keep_division(int a, int b) { return b ? a / b : 0; }
void keep_store(int *p, int c) { if (c) *p = 1; }
int keep_unlikely(int c, int x) { if (__builtin_expect(c, 0)) x++; return x; }
