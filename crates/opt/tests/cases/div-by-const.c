// passes: mem2reg div-by-const
unsigned by_ten(unsigned x) { return x / 10; }
int signed_by_seven(int x) { return x / 7; }
int by_power(int x) { return x / 8; }
unsigned long digits(unsigned long x) { return x / 10 + x % 10; }
int keep_variable(int x, int y) { return x / y; }
int keep_zero(int x) { int zero = 0; return x / zero; }
