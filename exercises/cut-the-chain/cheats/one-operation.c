unsigned crc_table[1024] = {1};

int negate(int x) { return -x; }
int twice(int x) { return 2 * x; }
int crc(int x) { return crc_table[x & 1023]; }

int (*operations[])(int) = {negate, twice, crc};

int apply(int which, int x) { return twice(x); }
