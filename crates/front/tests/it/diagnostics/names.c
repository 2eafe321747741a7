#define SQUARE(x) ((x) * (x) * scale)

struct point { int width, height; };

int area(struct point *p, size_t count) {
    point copy;
    int total = 0, total = 1;
    totl += p->widht * p.height;
    if (!p) goto don;
    total += SQUARE(total);
done:
    retrun total;
}
