// passes: mem2reg instcombine simplifycfg gvn if-convert loop-rotate instcombine simplifycfg licm vectorize
int sum(int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
void may_overlap(int *a, int *b) { for (int i = 0; i < 64; i++) a[i] = b[i] + 1; }
void average(unsigned char *restrict a, unsigned char *b) { for (int i = 0; i < 64; i++) a[i] = (a[i] + b[i]) / 2; }
short greatest(short *a) { short m = 0; for (int i = 0; i < 64; i++) if (a[i] > m) m = a[i]; return m; }
float keep_float_sum(float *a, int n) { float total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
void keep_dependence(int *a, int n) { for (int i = 0; i < n; i++) a[i + 2] = a[i] + 1; }
void keep_stride(int *a, int n) { for (int i = 0; i < n; i++) a[2 * i]++; }
void keep_division(int *a, int n, int k) { for (int i = 0; i < n; i++) a[i] /= k; }
void keep_store_in_branch(int *a, int *b, int n) { for (int i = 0; i < n; i++) if (b[i]) a[i] = 1; }
void keep_running_sum(int *a, int n) { int total = 0; for (int i = 0; i < n; i++) a[i] = total += a[i]; }
int keep_search(int *a, int n) { int i = 0; while (i < n && a[i]) i++; return i; }
