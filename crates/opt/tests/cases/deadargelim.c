// passes: mem2reg deadargelim
int g;
static int store(int unused, int x) { return g = x; }
void caller(int a) { store(a + 1, a); }
int keep_external(int unused) { return 1; }
static int keep_address_taken(int unused) { return 1; }
int (*pointer)(int) = keep_address_taken;
