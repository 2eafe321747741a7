int size_class(unsigned size) {
    int class = 0;
    while (8u << class < size)
        class++;
    return class;
}
