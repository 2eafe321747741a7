// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify loop-evaluate
int forty_five(void) { int total = 0; for (int i = 0; i < 10; i++) total += i; return total; }
int length(void) { int n = 0; while ("seven.."[n]) n++; return n; }
int keep_too_long(void) { unsigned x = 1; for (int i = 0; i < 1000000; i++) x = x * 3 + 1; return x; }
int keep_division_by_zero(void) { int x = 0; for (int i = 3; i > -3; i--) x += 9 / i; return x; }
