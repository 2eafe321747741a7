// Inserts into, searches and deletes from a balanced tree: recursion and pointer chasing.
#include "common.h"

struct node {
    int key, height;
    struct node *left, *right;
};

static struct node pool[4096], *spare;
static int used;

static struct node *new_node(int key) {
    struct node *node = spare ? spare : &pool[used++];
    if (spare) spare = spare->left;
    *node = (struct node){key, 1, NULL, NULL};
    return node;
}

static int height(const struct node *node) { return node ? node->height : 0; }

static void update(struct node *node) {
    int left = height(node->left), right = height(node->right);
    node->height = 1 + (left > right ? left : right);
}

static struct node *rotate_right(struct node *node) {
    struct node *top = node->left;
    node->left = top->right;
    top->right = node;
    update(node);
    update(top);
    return top;
}

static struct node *rotate_left(struct node *node) {
    struct node *top = node->right;
    node->right = top->left;
    top->left = node;
    update(node);
    update(top);
    return top;
}

static struct node *balance(struct node *node) {
    update(node);
    int tilt = height(node->left) - height(node->right);
    if (tilt > 1) {
        if (height(node->left->left) < height(node->left->right)) node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (tilt < -1) {
        if (height(node->right->right) < height(node->right->left)) node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    return node;
}

struct node *insert(struct node *node, int key) {
    if (!node) return new_node(key);
    if (key < node->key) node->left = insert(node->left, key);
    if (key > node->key) node->right = insert(node->right, key);
    return balance(node);
}

struct node *erase(struct node *node, int key) {
    if (!node) return NULL;
    if (key < node->key) {
        node->left = erase(node->left, key);
    } else if (key > node->key) {
        node->right = erase(node->right, key);
    } else if (node->left && node->right) {
        const struct node *next = node->right;
        while (next->left) next = next->left;
        node->key = next->key;
        node->right = erase(node->right, node->key);
    } else {
        struct node *child = node->left ? node->left : node->right;
        node->left = spare;
        spare = node;
        return child;
    }
    return balance(node);
}

int contains(const struct node *node, int key) {
    while (node && node->key != key) node = key < node->key ? node->left : node->right;
    return node != NULL;
}

long sum(const struct node *node) { return node ? sum(node->left) + node->key + sum(node->right) : 0; }

int main(void) {
    struct node *root = NULL;
    long found = 0;
    for (int i = 0; i < 8000 * SCALE; i++) {
        root = insert(root, next_random() % 4096);
        found += contains(root, next_random() % 4096);
        if (i % 3 == 0) root = erase(root, next_random() % 4096);
    }
    printf("%ld %d %ld\n", found, height(root), sum(root));
    return 0;
}
