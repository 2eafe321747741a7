// passes: mem2reg globalopt
void use(int *);
static int scale = 8, written_only, counter, lent;
static volatile int port;
int visible = 1;
void dead_store(int x) { written_only = x; }
int keep_reads(void) { return scale + visible + lent + port; }
int keep_writes(void) { use(&lent); port = 1; return counter++; }
