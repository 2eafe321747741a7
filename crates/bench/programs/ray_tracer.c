// Spheres with shadows and reflections: floating point, and small structs passed by value.
#include "common.h"

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector centre;
    double radius;
    float shade, shine;
} Sphere;

Sphere scene[] = {
    {{0, -1001, 5}, 1000, 0.6f, 0.1f}, {{0, 0, 5}, 1, 0.9f, 0.5f},       {{2, 0, 6}, 1, 0.4f, 0.3f},
    {{-2, 0.5, 7}, 1.5, 0.7f, 0.8f},   {{1, -0.6, 3}, 0.4, 1.0f, 0.0f},
};
int sphere_count = sizeof scene / sizeof scene[0];

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector subtract(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector scale(Vector a, double factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return scale(a, 1 / sqrt(dot(a, a))); }

const Sphere *nearest_hit(Vector origin, Vector direction, double *distance) {
    const Sphere *nearest = NULL;
    *distance = 1e30;
    for (int i = 0; i < sphere_count; i++) {
        Vector offset = subtract(scene[i].centre, origin);
        double along = dot(offset, direction);
        double square = along * along - dot(offset, offset) + scene[i].radius * scene[i].radius;
        if (square < 0) continue;
        double hit = along - sqrt(square);
        if (hit > 1e-6 && hit < *distance) {
            *distance = hit;
            nearest = &scene[i];
        }
    }
    return nearest;
}

double trace(Vector origin, Vector direction, int bounces) {
    double distance;
    const Sphere *sphere = nearest_hit(origin, direction, &distance);
    if (!sphere) return 0.2 + 0.1 * fabs(direction.y);
    Vector point = add(origin, scale(direction, distance));
    Vector normal = unit(subtract(point, sphere->centre)), to_light = unit(subtract((Vector){5, 8, 0}, point));
    double light = dot(normal, to_light);
    if (light < 0 || nearest_hit(point, to_light, &distance)) light = 0;
    double colour = sphere->shade * (0.1 + light);
    if (bounces == 0 || sphere->shine == 0) return colour;
    Vector reflected = subtract(direction, scale(normal, 2 * dot(direction, normal)));
    return colour * (1 - sphere->shine) + sphere->shine * trace(point, reflected, bounces - 1);
}

int main(void) {
    const int width = 96, height = 72 * SCALE;
    long total = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            Vector direction = {(double)x / width - 0.5, 0.4 - 0.75 * y / height, 0.8};
            int pixel = (int)(255 * trace((Vector){0, 0.3, 0}, unit(direction), 3));
            total += pixel > 255 ? 255 : pixel;
        }
    }
    printf("%ld\n", total);
    return 0;
}
