// Dijkstra's algorithm with a binary heap, and a table for the knapsack problem: arrays of structs, and indexing.
#include "common.h"

#include <limits.h>

#define NODES 1000
#define EDGES 6000

struct edge {
    int to, weight, next;
};

struct entry {
    int distance, node;
};

static struct edge edges[EDGES];
static struct entry heap[EDGES + 1];
static int first_edge[NODES], heap_size;

static void swap(struct entry *a, struct entry *b) {
    struct entry saved = *a;
    *a = *b;
    *b = saved;
}

static void push(struct entry entry) {
    int at = heap_size++;
    heap[at] = entry;
    for (; at > 0 && heap[(at - 1) / 2].distance > heap[at].distance; at = (at - 1) / 2) swap(&heap[at], &heap[(at - 1) / 2]);
}

static struct entry pop(void) {
    struct entry top = heap[0];
    heap[0] = heap[--heap_size];
    for (int at = 0, child; (child = 2 * at + 1) < heap_size; at = child) {
        if (child + 1 < heap_size && heap[child + 1].distance < heap[child].distance) child++;
        if (heap[at].distance <= heap[child].distance) break;
        swap(&heap[at], &heap[child]);
    }
    return top;
}

void find_distances(int source, int *distances) {
    for (int i = 0; i < NODES; i++) distances[i] = INT_MAX;
    distances[source] = 0;
    push((struct entry){0, source});
    while (heap_size > 0) {
        struct entry nearest = pop();
        if (nearest.distance > distances[nearest.node]) continue;
        for (int e = first_edge[nearest.node]; e >= 0; e = edges[e].next) {
            int through = nearest.distance + edges[e].weight;
            if (through < distances[edges[e].to]) {
                distances[edges[e].to] = through;
                push((struct entry){through, edges[e].to});
            }
        }
    }
}

int knapsack(const int *weights, int count, int capacity) {
    int best[capacity + 1];
    for (int room = 0; room <= capacity; room++) best[room] = 0;
    for (int item = 0; item < count; item++) {
        for (int room = capacity; room >= weights[item]; room--) {
            int with = best[room - weights[item]] + item % 17;
            best[room] = with > best[room] ? with : best[room];
        }
    }
    return best[capacity];
}

int main(void) {
    for (int i = 0; i < NODES; i++) first_edge[i] = -1;
    for (int e = 0; e < EDGES; e++) {
        int from = e % NODES, to = next_random() % NODES;
        edges[e] = (struct edge){to, 1 + next_random() % 100, first_edge[from]};
        first_edge[from] = e;
    }
    long total = 0;
    int distances[NODES];
    for (int round = 0; round < 10 * SCALE; round++) {
        find_distances(round % NODES, distances);
        total += knapsack(distances, 40, 500);
    }
    printf("%ld\n", total);
    return 0;
}
