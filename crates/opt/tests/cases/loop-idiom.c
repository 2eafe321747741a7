// passes: mem2reg instcombine simplifycfg loop-rotate instcombine simplifycfg loop-simplify loop-idiom
void clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
void copy(int *restrict a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i]; }
void shift_up(int *a, int n) { for (int i = n; i > 0; i--) a[i] = a[i - 1]; }
void keep_may_overlap(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i]; }
void keep_smearing(int *a, int n) { for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void keep_gaps(int *a, int n) { for (int i = 0; i < n; i += 2) a[i] = 0; }
void keep_unequal_bytes(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 1; }
