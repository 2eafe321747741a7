// Quicksort and merge sort, each checked against the other.
#include "common.h"

enum { COUNT = 5000 };

static void quicksort(int *v, int low, int high) {
    while (low < high) {
        int pivot = v[low + (high - low) / 2], i = low, j = high;
        while (i <= j) {
            while (v[i] < pivot)
                i++;
            while (v[j] > pivot)
                j--;
            if (i <= j) {
                int kept = v[i];
                v[i++] = v[j];
                v[j--] = kept;
            }
        }
        quicksort(v, low, j);
        low = i;
    }
}

static void merge_sort(int *v, int *spare, int n) {
    if (n < 2)
        return;
    int half = n / 2, i = 0, j = half;
    merge_sort(v, spare, half);
    merge_sort(v + half, spare, n - half);
    for (int k = 0; k < n; k++)
        spare[k] = j == n || (i < half && v[i] <= v[j]) ? v[i++] : v[j++];
    for (int k = 0; k < n; k++)
        v[k] = spare[k];
}

int main(void) {
    static int first[COUNT], second[COUNT], spare[COUNT];
    unsigned checksum = 0;
    for (int round = 0; round < SCALE; round++) {
        for (int i = 0; i < COUNT; i++)
            first[i] = second[i] = next_random() % 100000;
        quicksort(first, 0, COUNT - 1);
        merge_sort(second, spare, COUNT);
        for (int i = 0; i < COUNT; i++)
            checksum = checksum * 33 + first[i] + (first[i] != second[i]);
    }
    printf("%u\n", checksum);
}
