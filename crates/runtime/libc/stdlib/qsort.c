// A merge sort, as in glibc, so that equal elements keep their order and programs print what they print there.
#include "../libc.h"

#include <stdlib.h>
#include <string.h>

struct job {
    size_t size;
    int (*compare)(const void *, const void *);
    char *scratch;
};

static inline void copy_element(char *to, const char *from, size_t size) {
    if (size == 4)
        *(uint32_t *)to = *(const uint32_t *)from;
    else if (size == 8)
        *(uint64_t *)to = *(const uint64_t *)from;
    else
        memcpy(to, from, size);
}

static void merge_sort(char *base, size_t count, const struct job *job) {
    size_t size = job->size;
    char *middle = base + count / 2 * size, *end = base + count * size;
    if (count / 2 > 1) merge_sort(base, count / 2, job);
    if (count - count / 2 > 1) merge_sort(middle, count - count / 2, job);

    char *left = base, *right = middle, *out = job->scratch;
    for (; left < middle && right < end; out += size) {
        if (job->compare(left, right) <= 0) {
            copy_element(out, left, size);
            left += size;
        } else {
            copy_element(out, right, size);
            right += size;
        }
    }
    // What remains of the right half is in its place already.
    memcpy(out, left, (size_t)(middle - left));
    memcpy(base, job->scratch, (size_t)(right - base));
}

static void swap(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char saved = a[i];
        a[i] = b[i];
        b[i] = saved;
    }
}

// Needs no memory, for when malloc has none.
static void shell_sort(char *base, size_t count, const struct job *job) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        size_t step = gap * job->size;
        for (char *next = base + step; next < base + count * job->size; next += job->size)
            for (char *at = next; at >= base + step && job->compare(at - step, at) > 0; at -= step)
                swap(at - step, at, job->size);
    }
}

PUBLIC void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    char small[1024];
    struct job job = {size, compare, count * size <= sizeof small ? small : malloc(count * size)};
    if (job.scratch)
        merge_sort(base, count, &job);
    else
        shell_sort(base, count, &job);
    if (job.scratch != small) free(job.scratch);
}
