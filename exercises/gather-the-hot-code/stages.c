volatile int log_entry;

#define STAGE(k) \
    __attribute__((noinline)) int hot##k(int x) { return x ^ k; } \
    void cold##k(int x) { for (int i = 0; i < 8; i++) log_entry = log_entry * x + k; }

STAGE(1) STAGE(2) STAGE(3) STAGE(4) STAGE(5) STAGE(6) STAGE(7) STAGE(8)
STAGE(9) STAGE(10) STAGE(11) STAGE(12) STAGE(13) STAGE(14) STAGE(15) STAGE(16)

int run(int x, int n) {
    for (int i = 0; i < n; i++) {
        x = hot1(hot2(hot3(hot4(hot5(hot6(hot7(hot8(x))))))));
        x = hot9(hot10(hot11(hot12(hot13(hot14(hot15(hot16(x + i))))))));
    }
    return x;
}
