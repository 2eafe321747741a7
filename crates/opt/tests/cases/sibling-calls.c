// passes: mem2reg sibling-calls
int f(int), g(int *);
int last(int x) { return f(x + 1); }
int keep_work_after(int x) { return f(x) + 1; }
int keep_lent_local(int x) { return g(&x); }
