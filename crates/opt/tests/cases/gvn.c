// passes: mem2reg instcombine simplifycfg gvn
struct pair { int a, b; };
void f(void);
int commuted(int a, int b) { return (a + b) * (b + a); }
int forwarded(int *p, int v) { *p = v; return *p; }
int other_type(int *p, float *q) { *p = 1; *q = 2; return *p; }
int other_member(struct pair *p, struct pair *q) { p->a = 1; q->b = 2; return p->a; }
int restricted(int *restrict p, int *q) { *p = 1; *q = 2; return *p; }
int both_paths(int *p, int c) { if (c) *p = 1; else f(), *p = 2, c = p[1]; return *p + c; }
int one_path(int *p, int c) { if (c) *p = 1; else f(); return *p; }
char one_byte(int *p) { *p = 0x01020304; return ((char *)p)[1]; }
int keep_may_alias(int *p, int *q) { *p = 1; *q = 2; return *p; }
int keep_char_aliases_all(int *p, char *q) { *p = 1; *q = 2; return *p; }
int keep_call(int *p) { *p = 1; f(); return *p; }
int keep_volatile(volatile int *p) { return *p + *p; }
int keep_not_dominated(int c, int a, int b) { int x = 0; if (c) x = a * b; f(); return x + a * b; }
