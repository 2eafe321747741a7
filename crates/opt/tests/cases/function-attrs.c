// passes: mem2reg instcombine simplifycfg function-attrs gvn
int counted, other;
static int hidden;
void unknown(void);
void helper_count(void) { counted++; }
int helper_peek(int *p) { return *p; }
int other_global(void) { other = 1; helper_count(); return other; }
int lent_local(void) { int x = 1; helper_peek(&x); unknown(); return x; }
int private_global(int *p) { hidden = 1; *p = 2; return hidden; }
int same_call(int *p) { return helper_peek(p) + helper_peek(p); }
int keep_written_global(void) { counted = 1; helper_count(); return counted; }
int keep_callback(void) { hidden = 1; unknown(); return hidden; }
int keep_changed_between(int *p) { int first = helper_peek(p); *p = 5; return first + helper_peek(p); }
