// passes: always-inline
static inline __attribute__((always_inline)) int one(void) { return 1; }
static inline int helper_two(void) { return 2; }
int asks(void) { return one(); }
int keep_only_hinted(void) { return helper_two(); }
