int size_class(unsigned size);

static inline int class_of(unsigned size) {
    return size_class(size);
}

int classes(unsigned size) {
    return class_of(size) + 10 * class_of(24) + 100 * class_of(64) + 1000 * class_of(65);
}
