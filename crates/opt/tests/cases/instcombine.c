// passes: mem2reg dce instcombine
#include <string.h>
#include <stdlib.h>
int constants(int x) { return (x + 1) + 2; }
int far_constants(int x, int y) { return x + 1 + y + 2; }
int factor(int x, int y, int z) { return x * y + z * x; }
int both(int *p) { return p && *p; }
int multiples(int x) { return x * 3 + x * 5; }
unsigned modulo(unsigned x) { return x % 16; }
int no_overflow(int x) { return x + 1 > x; }
unsigned rotate(unsigned x, int n) { return x << n | x >> (32 - n); }
char narrow(char a, char b) { return a + b; }
int next_element(int *a, int i) { return a[i + 1]; }
float halve(float x) { return x / 2.0; }
size_t length(void) { return strlen("hello"); }
int absolute(int x) { return abs(x); }
void small_copy(char *to, char *from) { memcpy(to, from, 4); }
unsigned big_endian(unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
unsigned swap(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
unsigned keep_store_between(unsigned char *p) { unsigned low = *p; *p = 1; return low | (unsigned)*p << 8; }
int keep_wrapping(unsigned x) { return x + 1 > x; }
int keep_signed_division(int x) { return x / 4; }
double keep_negative_zero(double x) { return x + 0.0; }
double keep_inexact_reciprocal(double x) { return x / 3.0; }
size_t keep_unknown_string(char *s) { return strlen(s); }
