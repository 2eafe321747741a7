// passes: mem2reg sroa
struct point { int x, y; };
struct box { struct point low, high; double weight; };
void use(struct point *);
int members(int a, int b) { struct point p = {a, b}; return p.x + p.y; }
int copied(struct box *from) { struct box b = *from; return b.high.x; }
unsigned punned(float f) { union { float f; unsigned u; } both = {f}; return both.u; }
struct point in_one_register(int a) { return (struct point){a, 7}; }
int keep_indexed(int i) { int a[2] = {4, 5}; return a[i]; }
int keep_escaping(void) { struct point p = {1, 2}; use(&p); return p.x; }
