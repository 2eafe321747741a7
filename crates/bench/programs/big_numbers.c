// Long arithmetic in base 10000: carries, and division by constants and by variables.
#include "common.h"

#define BASE 10000
#define LIMBS 700

typedef struct {
    int length;
    int limbs[LIMBS];
} Big;

void multiply_small(Big *number, int factor) {
    int carry = 0;
    for (int i = 0; i < number->length; i++) {
        int product = number->limbs[i] * factor + carry;
        number->limbs[i] = product % BASE;
        carry = product / BASE;
    }
    for (; carry > 0; carry /= BASE) number->limbs[number->length++] = carry % BASE;
}

int divide_small(Big *number, int divisor) {
    int rest = 0;
    for (int i = number->length - 1; i >= 0; i--) {
        int value = rest * BASE + number->limbs[i];
        number->limbs[i] = value / divisor;
        rest = value % divisor;
    }
    while (number->length > 1 && number->limbs[number->length - 1] == 0) number->length--;
    return rest;
}

void multiply(Big *result, const Big *a, const Big *b) {
    result->length = a->length + b->length;
    for (int i = 0; i < result->length; i++) result->limbs[i] = 0;
    for (int i = 0; i < a->length; i++) {
        int carry = 0;
        for (int j = 0; j < b->length; j++) {
            int value = result->limbs[i + j] + a->limbs[i] * b->limbs[j] + carry;
            result->limbs[i + j] = value % BASE;
            carry = value / BASE;
        }
        result->limbs[i + b->length] = carry;
    }
}

static int digit_sum(const Big *number) {
    int sum = 0;
    for (int i = 0; i < number->length; i++)
        for (int limb = number->limbs[i]; limb; limb /= 10) sum += limb % 10;
    return sum;
}

int main(void) {
    long total = 0;
    for (int round = 0; round < SCALE; round++) {
        Big factorial = {1, {1}}, square;
        for (int n = 2; n <= 500 + round % 7; n++) multiply_small(&factorial, n);
        multiply(&square, &factorial, &factorial);
        for (int n = 2; n < 200; n++) total += divide_small(&square, n * 7 + 1);
        total += digit_sum(&square);
    }
    printf("%ld\n", total);
    return 0;
}
