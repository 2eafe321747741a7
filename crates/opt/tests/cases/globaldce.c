// passes: mem2reg sccp globaldce
static int table[2] = {1, 2};
static int unused(int i) { return table[i]; }
static int keep_pointed_at(void) { return 1; }
int (*pointer)(void) = keep_pointed_at;
__attribute__((used)) static void keep_used(void) {}
int keep_external(void) { int never = 0; return never ? unused(1) : 0; }
