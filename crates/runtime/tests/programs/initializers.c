/* Every form of initializer gives the same object whether it is static or local. */
#include "check.h"
#include <string.h>

struct point { int x, y; };
struct shape { char name[6]; struct point corners[2]; union { int whole; char low; }; };

#define SAME(type, expected, ...) do { \
        static __typeof__(type) fixed = __VA_ARGS__; \
        __typeof__(type) local = __VA_ARGS__; \
        CHECK(sizeof fixed == sizeof expected && memcmp(&fixed, &expected, sizeof fixed) == 0); \
        CHECK(sizeof local == sizeof expected && memcmp(&local, &expected, sizeof local) == 0); \
    } while (0)
#define INTS(...) ((int[]){__VA_ARGS__})

static void lists(void) {
    SAME(int[], INTS(1, 0, 0, 4, 5), {1, [3] = 4, 5});
    SAME(int[4], INTS(0, 0, 0, 0), {});
    SAME(int[][2], INTS(1, 2, 3, 0), {1, 2, 3});
    SAME(int[2][2], INTS(1, 0, 3, 4), {{1}, 3, 4});
    SAME(int[2][2], INTS(9, 0, 3, 4), {1, 2, 3, 4, [0] = {9}});
    SAME(int[2][2], INTS(0, 5, 6, 0), {[0][1] = 5, 6});
    SAME(int[], INTS(0, 7, 8, 7, 1), {[1 ... 3] = 7, 1, [2] = 8});
    SAME(struct point[3], INTS(0, 2, 0, 2, 3, 0), {[0 ... 1].y = 2, 3});
    SAME(struct point, INTS(2, 1), {.y = 1, .x = 2});
    SAME(struct point[2], INTS(1, 2, 3, 0), {(struct point){1, 2}, 3});
    SAME(int, INTS(3), {3});
    SAME(char[], "hi", {"hi"});
    SAME(char[2][3], "a\0\0bc", {"a", "bc"});
    SAME(char[3], ((char[]){'a', 'b', 'c'}), "abc");
    SAME(int[], INTS(0xac00, 0), L"가");
    SAME(union { int whole; char low; }, INTS(1), {.whole = 0x1234, .low = 1});
}

int numbers[4] = {1, 2, 3, 4};
int *third = &numbers[2], *past = numbers + 4;
const char *tail = "hello" + 3;
long distance = &numbers[3] - &numbers[1];
struct point *origin = &(struct point){5, 6};
const int limit = 10;
int twice = 2 * limit;
struct node { struct node *next; void (*visit)(void); } ring = {&ring, lists};
struct { int count; short items[]; } counted = {3, {7, 8, 9}};
struct shape square = {"box", 1, 2, 3, 4, .low = 5, .name[0] = 'f'};
extern int late[];
int *early = late + 1;
int late[] = {8, 9};
int tentative, tentative;
char sparse[1 << 24] = {0};

static int calls;
static int next(void) { return ++calls; }

int main(void) {
    ring.next->visit();
    CHECK(*third == 3 && past[-1] == 4 && strcmp(tail, "lo") == 0 && distance == 2);
    CHECK(origin->y == 6 && twice == 20 && counted.items[2] == 9 && *early == 9);
    CHECK(strcmp(square.name, "fox") == 0 && square.corners[1].x == 3 && square.whole == 5);
    CHECK(tentative == 0 && sparse[OPAQUE(12345678)] == 0);
    int once[3] = {[0 ... 2] = next()};
    CHECK(calls == 1 && once[0] == 1 && once[2] == 1);
    int replaced[3] = {[0 ... 2] = next(), [0] = 9};
    CHECK(replaced[0] == 9 && replaced[1] == 2 && replaced[2] == 2);
    for (int i = 0; i < 2; i++) {
        int fresh[40] = {i}, *literal = (int[2]){i};
        CHECK(fresh[0] == i && fresh[39] == 0 && literal[1] == 0);
        fresh[39] = literal[1] = 1;
    }
    return failures;
}
