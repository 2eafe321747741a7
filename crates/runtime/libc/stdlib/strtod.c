// Text to floating point, correctly rounded. The number is held as an exact fraction of two big integers,
// and long division gives its first 64 bits.
#include "../math/binary.h"

#include <stdlib.h>

// A value halfway between two doubles has at most 768 digits. Of later digits, it matters only whether all are zero.
enum { MAX_DIGITS = 780, MAX_HEX_DIGITS = 20 };

// Every number with a decimal exponent beyond this rounds to zero or infinity.
enum { DECIMAL_RANGE = 330 };

// Room for 10 to the power of MAX_DIGITS + DECIMAL_RANGE.
struct big {
    int length;
    uint32_t limbs[120];
};

static void multiply_add(struct big *number, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (int i = 0; i < number->length; i++, carry >>= 32) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
    }
    if (carry) number->limbs[number->length++] = (uint32_t)carry;
}

static void multiply_by_power(struct big *number, uint32_t base, long exponent) {
    while (exponent > 0) {
        uint32_t factor = 1;
        for (; exponent > 0 && factor < 1U << 28; exponent--) factor *= base;
        multiply_add(number, factor, 0);
    }
}

static int bit_length(const struct big *number) {
    return 32 * number->length - __builtin_clz(number->limbs[number->length - 1]);
}

// Subtracts `b` from `a` if it fits, and says whether it did.
static bool subtract(struct big *a, const struct big *b) {
    int top = a->length - 1;
    if (a->length < b->length) return false;
    if (a->length == b->length) {
        while (top > 0 && a->limbs[top] == b->limbs[top]) top--;
        if (a->limbs[top] < b->limbs[top]) return false;
    }
    int64_t borrow = 0;
    for (int i = 0; i < a->length; i++, borrow >>= 32) {
        borrow += (int64_t)a->limbs[i] - (i < b->length ? b->limbs[i] : 0);
        a->limbs[i] = (uint32_t)borrow;
    }
    while (a->length > 0 && a->limbs[a->length - 1] == 0) a->length--;
    return true;
}

// Rounds digits × 10^tens × 2^twos.
static double convert(struct big *digits, long tens, long twos, int precision) {
    if (digits->length == 0) return 0;
    if (precision == DOUBLE_PRECISION && bit_length(digits) <= 53 && twos == 0 && tens >= -22 && tens <= 22) {
        // Both operands are exact, so one operation rounds correctly.
        double value = digits->limbs[0] + (digits->length > 1 ? digits->limbs[1] * 0x1p32 : 0), scale = 1;
        for (long left = tens < 0 ? -tens : tens; left > 0; left--) scale *= 10;
        return tens < 0 ? value / scale : value * scale;
    }
    struct big divisor;
    divisor.length = 1;
    divisor.limbs[0] = 1;
    multiply_by_power(digits, 10, tens);
    multiply_by_power(&divisor, 10, -tens);
    int excess = bit_length(digits) - bit_length(&divisor);
    multiply_by_power(&divisor, 2, excess);
    multiply_by_power(digits, 2, -excess);

    uint64_t quotient = 0;
    for (int bit = 0; bit < 64; bit++) {
        quotient = quotient << 1 | subtract(digits, &divisor);
        multiply_add(digits, 2, 0);
    }
    return __round_binary(quotient | (digits->length != 0), twos + excess - 63, precision);
}

// Skips `word`, in either case, if the text starts with it.
static bool skip_word(const char **text, const char *word) {
    size_t length = 0;
    for (; word[length]; length++)
        if (to_lower((*text)[length]) != word[length]) return false;
    *text += length;
    return true;
}

static long parse_exponent(const char **text, const char *letter) {
    const char *at = *text;
    if (!skip_word(&at, letter)) return 0;
    bool negative = *at == '-';
    if (negative || *at == '+') at++;
    long value = 0;
    for (; is_digit(*at); *text = ++at)
        if (value < 1L << 40) value = value * 10 + (*at - '0');
    return negative ? -value : value;
}

static bool starts_number(const char *text, int base) { return digit_value(text[*text == '.']) < base; }

static double parse_number(const char **text, int base, int precision) {
    struct big digits;
    digits.length = 0;
    long kept = 0, places = 0;
    bool in_fraction = false, dropped_nonzero = false;
    for (;; ++*text) {
        int digit = digit_value(**text);
        if (**text == '.' && !in_fraction) {
            in_fraction = true;
        } else if (digit >= base) {
            break;
        } else if (kept < (base == 10 ? MAX_DIGITS : MAX_HEX_DIGITS)) {
            multiply_add(&digits, (uint32_t)base, (uint32_t)digit);
            kept += digits.length > 0;
            places -= in_fraction;
        } else {
            dropped_nonzero |= digit != 0;
            places += !in_fraction;
        }
    }
    if (dropped_nonzero) {
        multiply_add(&digits, (uint32_t)base, 1);
        places--;
    }
    if (base == 16) return convert(&digits, 0, 4 * places + parse_exponent(text, "p"), precision);
    places += parse_exponent(text, "e");
    if (kept > 0 && kept + places > DECIMAL_RANGE) return range_error(INFINITY);
    if (kept > 0 && kept + places < -DECIMAL_RANGE) return range_error(0);
    return convert(&digits, places, 0, precision);
}

static double parse(const char *text, char **end, int precision) {
    const char *at = text;
    while (is_space(*at)) at++;
    bool negative = *at == '-';
    if (negative || *at == '+') at++;
    double value = 0;
    if (skip_word(&at, "infinity") || skip_word(&at, "inf")) {
        value = INFINITY;
    } else if (skip_word(&at, "nan")) {
        value = NAN;
        if (*at == '(') {
            const char *close = at + 1;
            while (digit_value(*close) < 36 || *close == '_') close++;
            if (*close == ')') at = close + 1;
        }
    } else if (at[0] == '0' && to_lower(at[1]) == 'x' && starts_number(at + 2, 16)) {
        at += 2;
        value = parse_number(&at, 16, precision);
    } else if (starts_number(at, 10)) {
        value = parse_number(&at, 10, precision);
    } else {
        at = text;
        negative = false;
    }
    if (end) *end = (char *)at;
    return negative ? -value : value;
}

PUBLIC double strtod(const char *text, char **end) { return parse(text, end, DOUBLE_PRECISION); }
PUBLIC float strtof(const char *text, char **end) { return (float)parse(text, end, FLOAT_PRECISION); }
PUBLIC double atof(const char *text) { return parse(text, NULL, DOUBLE_PRECISION); }
