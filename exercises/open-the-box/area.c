struct size { int width, height; };

static int product(const struct size *size) { return size->width * size->height; }

int area(int width, int height) {
    struct size size = {width, height};
    return product(&size);
}
