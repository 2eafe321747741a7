// passes: mem2reg ipsccp
static int scale(int x, int k) { return x * k; }
static int keep_two_constants(int k) { return k * k; }
static int keep_address_taken(int k) { return k * k; }
int keep_external(int k) { return k * k; }
int (*pointer)(int) = keep_address_taken;
int helper_seven(void) { return 7; }
int result(void) { return helper_seven() + 1; }
int helper_calls(int a) { return scale(a, 8) + scale(2, 8) + keep_two_constants(1) + keep_two_constants(2) + keep_address_taken(3) + keep_external(4); }
