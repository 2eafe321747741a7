static inline int known(int x) { return __builtin_constant_p(x); }
#define KNOWN(x) __builtin_constant_p(x)

int ask(int n) {
    int five = 5;
    return KNOWN(3 + 4) + 2 * known(3 + 4) + 4 * KNOWN(five) + 8 * KNOWN(n);
}
