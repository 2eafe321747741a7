int limit(void);

void brighten(int *pixels, int n, const int *amount, int *clipped) {
    for (int x = 0; x < n; x++)
        for (int y = 0; y < n; y++) {
            pixels[y * n + x] += *amount;
            if (pixels[y * n + x] >= limit()) {
                pixels[y * n + x] = limit();
                ++*clipped;
            }
        }
}
