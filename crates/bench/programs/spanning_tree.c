// The cheapest tree that joins a random graph, with a heap of edges and a union-find forest.
#include "common.h"

enum { NODES = 1000, EDGES = 6000 };

typedef struct {
    int from, to, cost;
} Edge;

static Edge heap[EDGES];
static int heap_size, parent[NODES];

static void push(Edge edge) {
    int at = heap_size++;
    for (; at > 0 && heap[(at - 1) / 2].cost > edge.cost; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = edge;
}

static Edge pop(void) {
    Edge top = heap[0], last = heap[--heap_size];
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap_size; at = child) {
        if (child + 1 < heap_size && heap[child + 1].cost < heap[child].cost)
            child++;
        if (last.cost <= heap[child].cost)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

static int root(int node) { return parent[node] == node ? node : (parent[node] = root(parent[node])); }

int main(void) {
    long total = 0;
    for (int round = 0; round < SCALE; round++) {
        for (int node = 0; node < NODES; node++)
            parent[node] = node;
        for (int i = 0; i < EDGES; i++) {
            int from = next_random() % NODES, to = next_random() % NODES;
            push((Edge){from, to, next_random() % 10000});
        }
        while (heap_size > 0) {
            Edge edge = pop();
            int a = root(edge.from), b = root(edge.to);
            if (a != b) {
                parent[a] = b;
                total += edge.cost;
            }
        }
    }
    printf("%ld\n", total);
}
