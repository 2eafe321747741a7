// Bodies that attract each other, moved in small steps of time.
#include "common.h"
#include <math.h>

enum { BODIES = 12 };

struct body {
    double x, y, z, vx, vy, vz, mass;
};

static void advance(struct body *bodies, int n, double dt) {
    for (struct body *a = bodies; a < bodies + n; a++)
        for (struct body *b = a + 1; b < bodies + n; b++) {
            double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
            double squared = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = dt / (squared * sqrt(squared));
            a->vx -= dx * b->mass * pull, a->vy -= dy * b->mass * pull, a->vz -= dz * b->mass * pull;
            b->vx += dx * a->mass * pull, b->vy += dy * a->mass * pull, b->vz += dz * a->mass * pull;
        }
    for (int i = 0; i < n; i++) {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
    }
}

int main(void) {
    struct body bodies[BODIES] = {0};
    for (int i = 0; i < BODIES; i++) {
        bodies[i].x = next_random() % 100 / 10.0;
        bodies[i].y = next_random() % 100 / 10.0;
        bodies[i].z = next_random() % 100 / 10.0;
        bodies[i].mass = 1 + next_random() % 5;
    }
    for (int step = 0; step < 500 * SCALE; step++)
        advance(bodies, BODIES, 0.001);
    printf("%.6f\n", bodies[0].x);
}
