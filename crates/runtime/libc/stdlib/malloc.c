// The heap is a row of blocks, each with its size in front. A free block also has its size at its end, so that
// neighbours merge when freed, and is on one of the lists, which are sorted by size class. A bitmap says which lists
// have blocks, so both malloc and free take constant time.
#include "../libc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct block {
    // The size in bytes, with this header, and the flags in its low bits.
    size_t header;
    // A block in use has the caller's data here instead.
    struct block *next, *previous;
};

enum { IN_USE = 1, PREVIOUS_IN_USE = 2 };
enum { HEADER = sizeof(size_t), ALIGNMENT = 16, MIN_BLOCK = 32, PAGE = 4096, MIN_GROWTH = 16 * PAGE };

// Below EXACT_LIMIT each size has its own class. Above it, each doubling has four.
enum { EXACT_LIMIT = 512, CLASSES = 192 };

#define MAX_SIZE ((size_t)1 << 46)

static struct block *lists[CLASSES];
static uint64_t nonempty[CLASSES / 64];

// The heap ends with the header of an empty block that is always in use.
static char *heap_end;

static inline size_t size_of(const struct block *block) { return block->header & -(size_t)ALIGNMENT; }
static inline struct block *at_offset(void *start, size_t offset) { return (struct block *)((char *)start + offset); }
static inline struct block *following(struct block *block) { return at_offset(block, size_of(block)); }
static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) & -unit; }

static inline size_t block_size_for(size_t request) {
    return request < MIN_BLOCK - HEADER ? MIN_BLOCK : round_up(smaller(request, MAX_SIZE) + HEADER, ALIGNMENT);
}

static inline size_t class_of(size_t size) {
    if (size < EXACT_LIMIT) return size / ALIGNMENT;
    int doublings = __builtin_clzl(EXACT_LIMIT) - __builtin_clzl(size);
    return EXACT_LIMIT / ALIGNMENT + 4 * (size_t)doublings + (size >> doublings) / (EXACT_LIMIT / 4) % 4;
}

static inline void unlist(struct block *block) {
    if (block->next) block->next->previous = block->previous;
    if (block->previous) {
        block->previous->next = block->next;
        return;
    }
    size_t class = class_of(size_of(block));
    lists[class] = block->next;
    if (!block->next) nonempty[class / 64] &= ~(1UL << class % 64);
}

// Frees a block, merging it with its free neighbours.
static void release(struct block *block) {
    size_t size = size_of(block);
    struct block *next = following(block);
    if (!(next->header & IN_USE)) {
        unlist(next);
        size += size_of(next);
    }
    if (!(block->header & PREVIOUS_IN_USE)) {
        // This header is about to become stale, and must not pass for a block in use if it is freed again.
        block->header = 0;
        block = (struct block *)((char *)block - ((size_t *)block)[-1]);
        unlist(block);
        size += size_of(block);
    }
    block->header = size | PREVIOUS_IN_USE;
    next = at_offset(block, size);
    ((size_t *)next)[-1] = size;
    next->header &= ~(size_t)PREVIOUS_IN_USE;

    size_t class = class_of(size);
    block->previous = NULL;
    block->next = lists[class];
    if (block->next) block->next->previous = block;
    lists[class] = block;
    nonempty[class / 64] |= 1UL << class % 64;
}

// Cuts a block that is in use into two, and returns the second.
static inline struct block *split(struct block *block, size_t size) {
    struct block *rest = at_offset(block, size);
    rest->header = (size_of(block) - size) | IN_USE | PREVIOUS_IN_USE;
    block->header -= size_of(rest);
    return rest;
}

// Hands the first `size` bytes of an unlisted block to the caller, and frees the rest.
static void *use(struct block *block, size_t size) {
    block->header |= IN_USE;
    following(block)->header |= PREVIOUS_IN_USE;
    if (size_of(block) - size >= MIN_BLOCK) release(split(block, size));
    return &block->next;
}

static struct block *find_free(size_t size) {
    size_t class = class_of(size);
    if (lists[class] && size_of(lists[class]) >= size) return lists[class];
    for (class++; class < CLASSES; class = class / 64 * 64 + 64) {
        uint64_t larger = nonempty[class / 64] >> class % 64;
        if (larger) return lists[class + (size_t)__builtin_ctzl(larger)];
    }
    return NULL;
}

// Adds a free block of at least `size` bytes to the end of the heap.
static bool grow(size_t size) {
    size = round_up(size + 4 * ALIGNMENT, MIN_GROWTH);
    char *start = __grow_heap((intptr_t)size);
    if (!start) return false;
    struct block *block = (struct block *)(round_up((uintptr_t)start + HEADER, ALIGNMENT) - HEADER);
    size_t flags = PREVIOUS_IN_USE;
    // The new memory continues the old unless the program has called sbrk itself.
    if ((size_t)(start - heap_end) < ALIGNMENT) {
        block = (struct block *)(heap_end - HEADER);
        flags = block->header & PREVIOUS_IN_USE;
    }
    heap_end = (char *)((uintptr_t)(start + size) & -(uintptr_t)ALIGNMENT);
    block->header = (size_t)(heap_end - HEADER - (char *)block) | flags;
    following(block)->header = IN_USE;
    release(block);
    return true;
}

static void *allocate(size_t request) {
    size_t size = block_size_for(request);
    struct block *block = find_free(size);
    if (!block && !(grow(size) && (block = find_free(size)))) return NULL;
    unlist(block);
    return use(block, size);
}

static inline struct block *block_of(void *data) {
    struct block *block = (struct block *)((char *)data - HEADER);
    bool plausible = (uintptr_t)data % ALIGNMENT == 0 && (char *)data < heap_end && (block->header & IN_USE);
    if (!plausible || size_of(block) < MIN_BLOCK || size_of(block) > (size_t)(heap_end - (char *)data))
        __die("free or realloc: the pointer is already freed, did not come from malloc, or its block was overwritten\n");
    return block;
}

PUBLIC void *malloc(size_t size) { return allocate(size); }

PUBLIC void free(void *data) {
    if (data) release(block_of(data));
}

PUBLIC void *calloc(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) total = MAX_SIZE;
    uintptr_t old_end = (uintptr_t)heap_end;
    char *data = allocate(total);
    if (!data) return NULL;
    if (total <= 2 * PAGE || (uintptr_t)heap_end == old_end) return memset(data, 0, total);
    // Memory fresh from the system is zero already, but for our own words at its two ends.
    memset(data, 0, smaller(total, PAGE + ((uintptr_t)data < old_end ? old_end - (uintptr_t)data : 0)));
    memset(data + total - HEADER, 0, HEADER);
    return data;
}

PUBLIC void *realloc(void *data, size_t request) {
    if (!data) return allocate(request);
    struct block *block = block_of(data), *next = following(block);
    if (request == 0) {
        release(block);
        return NULL;
    }
    size_t size = block_size_for(request), old_size = size_of(block);
    if (size <= old_size) return use(block, size);

    struct block *next_used = next->header & IN_USE ? next : following(next);
    size_t room = (size_t)((char *)next_used - (char *)block);
    if (room < size && (char *)next_used + HEADER == heap_end) grow(size - room);
    if (!(next->header & IN_USE) && old_size + size_of(next) >= size) {
        unlist(next);
        block->header += size_of(next);
        return use(block, size);
    }
    void *moved = allocate(request);
    if (!moved) return NULL;
    memcpy(moved, data, old_size - HEADER);
    release(block);
    return moved;
}

static void *allocate_aligned(size_t alignment, size_t request) {
    if (alignment == 0 || (alignment & (alignment - 1))) {
        errno = EINVAL;
        return NULL;
    }
    size_t size = block_size_for(request);
    char *data = allocate(size + alignment + MIN_BLOCK);
    if (!data) return NULL;
    struct block *gap = block_of(data);
    struct block *block = split(gap, round_up((uintptr_t)data + MIN_BLOCK, alignment) - (uintptr_t)data);
    release(gap);
    return use(block, size);
}

PUBLIC void *aligned_alloc(size_t alignment, size_t size) { return allocate_aligned(alignment, size); }

PUBLIC int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *)) return EINVAL;
    void *data = allocate_aligned(alignment, size);
    if (!data) return errno;
    *result = data;
    return 0;
}
