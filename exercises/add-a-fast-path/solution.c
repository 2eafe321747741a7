int size_class(unsigned size);

static inline int class_of(unsigned size) {
    if (__builtin_constant_p(size) && size <= 128)
        return size <= 8 ? 0 : size <= 16 ? 1 : size <= 32 ? 2 : size <= 64 ? 3 : 4;
    return size_class(size);
}

int classes(unsigned size) {
    return class_of(size) + 10 * class_of(24) + 100 * class_of(64) + 1000 * class_of(65);
}
