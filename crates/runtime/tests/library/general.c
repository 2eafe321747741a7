#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "random.h"

static int sign(int value) { return (value > 0) - (value < 0); }
static long offset(const void *found, const char *text) { return found ? (const char *)found - text : -1; }

static void random_text(char *text, int limit) {
    int length = below(limit);
    for (int i = 0; i < length; i++) text[i] = "abAB, \xe9"[below(7)];
    text[length] = 0;
}

static void strings(void) {
    for (int i = 0; i < 500; i++) {
        char a[128] = {0}, b[128] = {0}, c[256] = {0};
        random_text(a, i % 2 ? 90 : 5);
        random_text(b, 4);
        size_t n = (size_t)below(80);
        printf("%d %d %d %d ", sign(strcmp(a, b)), sign(strncmp(a, b, n)), sign(memcmp(a, b, n)), sign(strcasecmp(a, b)));
        printf("%zu %zu %zu %zu ", strlen(a), strnlen(a, n), strspn(a, b), strcspn(a, b));
        printf("%ld %ld %ld %ld %ld ", offset(strchr(a, *b), a), offset(strrchr(a, *b), a), offset(strstr(a, b), a),
               offset(strpbrk(a, b), a), offset(memchr(a, *b, n), a));
        printf("%s ", strcat(strncat(strncpy(c, b, n), a, n), b));
        int to = below(20), from = below(20);
        memmove(a + to, a + from, n);
        memset(memcpy(c + to, a, n), 'x', (size_t)below(50));
        puts(c);
        for (char *token = strtok(a, b); token; token = strtok(NULL, b)) printf("[%s]", token);
    }
    for (int c = EOF; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d%d%d%d%d %d %d\n", !isalnum(c), !isalpha(c), !isblank(c), !iscntrl(c), !isdigit(c),
               !isgraph(c), !islower(c), !isprint(c), !ispunct(c), !isspace(c), !isupper(c), !isxdigit(c), tolower(c),
               toupper(c));
    puts(strerror(ERANGE));
}

// Every block keeps its own byte, whatever happens to the others.
static void heap(void) {
    static unsigned char *blocks[200];
    static size_t sizes[200];
    int faults = 0;
    for (int turn = 0; turn < 8000; turn++) {
        int slot = below(200), action = below(6);
        size_t size = 1 + (size_t)below(below(30) ? 600 : 150000), kept = sizes[slot] < size ? sizes[slot] : size;
        unsigned char *block = blocks[slot];
        for (size_t i = 0; i < sizes[slot]; i += 7) faults += block[i] != slot;
        if (action < 2) {
            block = realloc(block, size);
            for (size_t i = 0; i < kept; i++) faults += block[i] != slot;
        } else {
            size_t alignment = action == 2 ? (size_t)8 << below(10) : 16;
            free(block);
            block = action == 2 ? aligned_alloc(alignment, size) : action == 3 ? calloc(size, 1) : malloc(size);
            faults += (uintptr_t)block % alignment != 0;
            for (size_t i = 0; action == 3 && i < size; i++) faults += block[i] != 0;
        }
        blocks[slot] = memset(block, slot, sizes[slot] = size);
        if (turn % 1000 == 999) memset(sbrk(24 + turn / 1000), 0xff, 24);
    }
    volatile size_t huge = SIZE_MAX;
    void *volatile results[] = {malloc(huge), calloc(huge / 2, 4), realloc(blocks[0], huge - 64)};
    printf("%d faults, %p %p %p\n", faults, results[0], results[1], results[2]);
}

static int by_first_byte(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

static void sorting(void) {
    static char items[3000];
    for (size_t size = 1; size <= 12; size++) {
        size_t count = (size_t)below(250);
        for (size_t i = 0; i < count * size; i++) items[i] = (char)('a' + below(20));
        qsort(items, count, size, by_first_byte);
        printf("%.*s %ld\n", (int)(count * size), items, offset(bsearch("k", items, count, size, by_first_byte), items));
    }
}

static void sequences(void) {
    static const unsigned seeds[] = {0, 42, 4000000000};
    printf("%d %f\n", rand(), drand48());
    for (size_t i = 0; i < COUNT(seeds); i++) {
        srand(seeds[i]);
        srand48(seeds[i]);
        for (int n = 0; n < 40; n++) printf("%d %ld\n", rand(), lrand48());
    }
}

static void dates(void) {
    char text[256];
    for (int i = 0; i < 400; i++) {
        time_t time = (int64_t)next() >> 30;
        struct tm date = *gmtime(&time);
        strftime(text, sizeof text, "%c %A %B %C %D %F %g %G %I %j %r %R %u %U %V %w %W %z %%", &date);
        date.tm_mon += below(60) - 30;
        date.tm_mday -= below(90);
        time = mktime(&date);
        printf("%s %ld %s", text, time, ctime(&time));
    }
}

static void wide_text(void) {
    wchar_t wide[16];
    char bytes[32];
    setlocale(LC_ALL, "C.UTF-8");
    printf("%zu %zu ", mbstowcs(wide, "aéক😀", 16), mbstowcs(NULL, "\xc0\x80", 0));
    printf("%zu %zu ", wcslen(wcscat(wide, L"合")), wcstombs(bytes, L"한😀", 32));
    printf("%s %15ls %.4ls %lc\n", bytes, wide, wide, (wint_t)L'é');
}

static void first_registered(void) { puts("last"); }
static void second_registered(void) { puts(getenv("TZ")); }

int main(int count, char **arguments) {
    printf("%d %d %d\n", count, arguments[count] == NULL, getenv("T") == NULL);
    atexit(first_registered);
    atexit(second_registered);
    strings();
    heap();
    sorting();
    sequences();
    dates();
    wide_text();
    return 3;
}
