// passes: mem2reg sroa instcombine simplifycfg inline
volatile int v;
struct big { long a, b, c; };
struct two { long a, b; };
#define TEN v++; v++; v++; v++; v++; v++; v++; v++; v++; v++;
int helper_square(int x) { return x * x; }
void keep_large(int skip) { if (!skip) { TEN TEN } }
long helper_by_value(struct big s) { return s.a++; }
struct two helper_pair(long x) { return (struct two){x, 1}; }
__attribute__((noinline)) int keep_never(void) { return 1; }
__attribute__((weak)) int keep_replaceable(void) { return 1; }
int small(int a) { return helper_square(a) + 1; }
void helper_shrunk_by_its_argument(void) { keep_large(1); }
long copies(struct big *p) { return helper_by_value(*p); }
long halves(long x) { return helper_pair(x).b; }
void keep_too_large(int skip) { keep_large(skip); }
int keep_forbidden(void) { return keep_never() + keep_replaceable(); }
int small_and_recursive(int n) { return n ? n - small_and_recursive(n - 1) : 0; }
int keep_recursive(int n) { if (n) { TEN TEN keep_recursive(n - 1); } return v; }
