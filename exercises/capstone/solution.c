int limit(void);

void brighten(int *pixels, int n, const int *amount, int *clipped) {
    int most = limit(), added = *amount, count = 0;
    for (int i = 0; i < n * n; i++) {
        int pixel = pixels[i] + added;
        count += pixel >= most;
        pixels[i] = pixel < most ? pixel : most;
    }
    *clipped += count;
}
