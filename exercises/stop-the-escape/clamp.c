void clamp(int *value) {
    if (*value < 0)
        *value = 0;
}
