// passes: mem2reg globalopt
void use(int *);
static int scale = 8, written_only, counter, lent;
static volatile int port;
int visible = 1;
void dead_store(int x) { written_only = x; }
static int shown = 3;
int helper_peek(int *p) { return *p; }
int keep_lends(void) { return helper_peek(&shown); }
static int off;
int stores_what_it_starts_with(void) { int was = off; off = 0; return was; }
int keep_reads(void) { return scale + visible + lent + port; }
int keep_writes(void) { use(&lent); port = 1; return counter++; }
