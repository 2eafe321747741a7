// Counts words in a hash table, sorts them, and compares them by edit distance: bytes, strings and function pointers.
#include "common.h"

#define SLOTS 4096
#define MAX_WORD 16

struct word {
    char text[MAX_WORD];
    int count;
};

static struct word table[SLOTS];
static char text[40000];

static int is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static int compare_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a - *b;
}

static unsigned hash(const char *word) {
    unsigned value = 5381;
    while (*word) value = value * 33 + *word++;
    return value;
}

void count_words(const char *at) {
    while (*at) {
        struct word word = {.count = 0};
        int length = 0;
        for (; is_letter(*at); at++)
            if (length < MAX_WORD - 1) word.text[length++] = *at >= 'a' ? *at : *at + ('a' - 'A');
        while (*at && !is_letter(*at)) at++;
        if (length == 0) continue;
        unsigned slot = hash(word.text) % SLOTS;
        while (table[slot].count && compare_text(table[slot].text, word.text)) slot = (slot + 1) % SLOTS;
        if (table[slot].count == 0) table[slot] = word;
        table[slot].count++;
    }
}

static int by_count(const struct word *a, const struct word *b) {
    return a->count != b->count ? b->count - a->count : compare_text(a->text, b->text);
}

void sort(struct word **words, int count, int (*compare)(const struct word *, const struct word *)) {
    if (count < 2) return;
    struct word *pivot = words[count / 2];
    int left = 0, right = count - 1;
    while (left <= right) {
        while (compare(words[left], pivot) < 0) left++;
        while (compare(words[right], pivot) > 0) right--;
        if (left > right) break;
        struct word *saved = words[left];
        words[left++] = words[right];
        words[right--] = saved;
    }
    sort(words, right + 1, compare);
    sort(words + left, count - left, compare);
}

static int least(int a, int b) { return a < b ? a : b; }

int edit_distance(const char *a, const char *b) {
    int costs[MAX_WORD][MAX_WORD], i, j = 0;
    for (i = 0; i < MAX_WORD; i++) costs[i][0] = costs[0][i] = i;
    for (i = 0; a[i]; i++)
        for (j = 0; b[j]; j++)
            costs[i + 1][j + 1] = least(least(costs[i][j + 1], costs[i + 1][j]) + 1, costs[i][j] + (a[i] != b[j]));
    return costs[i][j];
}

int main(void) {
    static const char *const syllables[] = {"ka", "Lo", "min", "tes", "u", "ran", "pi", "O", "sha", "del", "ni"};
    static struct word *words[SLOTS];
    long total = 0;
    for (int round = 0; round < 2 * SCALE; round++) {
        char *end = text;
        while (end < text + sizeof text - MAX_WORD) {
            for (int left = 1 + next_random() % 3; left > 0; left--)
                for (const char *letter = syllables[next_random() % 11]; *letter; letter++) *end++ = *letter;
            *end++ = " ,.\n"[next_random() % 4];
        }
        *end = 0;
        count_words(text);

        int count = 0;
        for (int slot = 0; slot < SLOTS; slot++)
            if (table[slot].count) words[count++] = &table[slot];
        sort(words, count, by_count);
        for (int i = 1; i < count; i++) total += edit_distance(words[i - 1]->text, words[i]->text);
    }
    printf("%ld %s %d\n", total, words[0]->text, words[0]->count);
    return 0;
}
