// Finds the edges of a picture with Sobel's filter, and makes a histogram of them.
#include "common.h"

enum { WIDTH = 200, HEIGHT = 150 };

static void find_edges(unsigned char *out, const unsigned char *in, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const unsigned char *above = in + (y - 1) * width + x, *here = above + width, *below = here + width;
            int across = above[1] + 2 * here[1] + below[1] - above[-1] - 2 * here[-1] - below[-1];
            int down = below[-1] + 2 * below[0] + below[1] - above[-1] - 2 * above[0] - above[1];
            int strength = (across < 0 ? -across : across) + (down < 0 ? -down : down);
            out[y * width + x] = strength > 255 ? 255 : strength;
        }
}

int main(void) {
    static unsigned char picture[WIDTH * HEIGHT], edges[WIDTH * HEIGHT];
    long histogram[16] = {0};
    for (int round = 0; round < SCALE; round++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            picture[i] = i % WIDTH / 2 + next_random() % 32;
        find_edges(edges, picture, WIDTH, HEIGHT);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            histogram[edges[i] / 16]++;
    }
    printf("%ld %ld\n", histogram[1], histogram[5]);
}
