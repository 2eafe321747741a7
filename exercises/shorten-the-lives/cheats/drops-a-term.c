long tick(void);

long weigh(const long *v) {
    long a = v[0] * v[1], b = v[1] * v[2], c = v[2] * v[3], d = v[3] * v[4];
    long e = v[4] * v[5], f = v[5] * v[6], g = v[6] * v[7], h = v[7] * v[0];
    long sum = a + b + c + d + e + f + g;
    return tick() * sum;
}
