// printf's %f, %e, %g and %a. A double is first written out exactly in decimal, so rounding it is always right.
#include "../math/binary.h"
#include "format.h"

// A double has at most 767 significant digits. They are worked out in limbs of nine.
enum { LIMB_DIGITS = 9, LIMB_BASE = 1000000000, MAX_LIMBS = 86 };

// The value 0.DIGITS × 10^point. The last digit is never zero.
struct decimal {
    char *digits;
    long count, point;
    char storage[MAX_LIMBS * LIMB_DIGITS];
};

static void trim_zeros(struct decimal *number) {
    while (number->count > 0 && number->digits[number->count - 1] == '0') number->count--;
}

static void expand(struct decimal *number, double value) {
    number->digits = number->storage;
    number->count = 0;
    number->point = 1;
    if (value == 0) return;

    struct binary parts = decompose(value);
    int even_bits = __builtin_ctzl(parts.mantissa), exponent = parts.exponent + even_bits, length = 0;
    uint32_t limbs[MAX_LIMBS];
    for (uint64_t rest = parts.mantissa >> even_bits; rest; rest /= LIMB_BASE) limbs[length++] = rest % LIMB_BASE;
    // Halving is multiplying by five and moving the point.
    for (int left = exponent < 0 ? -exponent : exponent; left > 0;) {
        uint64_t factor = 1, carry = 0;
        for (; left > 0 && factor < 1U << 30; left--) factor *= exponent < 0 ? 5 : 2;
        for (int i = 0; i < length || carry; i++, carry /= LIMB_BASE) {
            if (i == length) limbs[length++] = 0;
            carry += limbs[i] * factor;
            limbs[i] = carry % LIMB_BASE;
        }
    }
    char *end = number->storage + sizeof number->storage;
    for (int i = 0; i < length; i++) {
        number->digits = decimal_digits(end - i * LIMB_DIGITS, limbs[i]);
        while (i + 1 < length && number->digits > end - (i + 1) * LIMB_DIGITS) *--number->digits = '0';
    }
    number->count = end - number->digits;
    number->point = number->count + (exponent < 0 ? exponent : 0);
    trim_zeros(number);
}

// Keeps `count` digits. A tie goes to the even neighbour.
static void round_to(struct decimal *number, long count) {
    if (count >= number->count) return;
    char *digits = number->digits, dropped = count < 0 ? '0' : digits[count];
    bool odd = count > 0 && digits[count - 1] % 2;
    bool up = dropped > '5' || (dropped == '5' && (count + 1 < number->count || odd));
    while (up && count > 0 && digits[count - 1] == '9') count--;
    if (up && count == 0) {
        digits[count++] = '0';
        number->point++;
    }
    if (up) digits[count - 1]++;
    number->count = count < 0 ? 0 : count;
    trim_zeros(number);
}

// Emits `count` digits from position `from`. Positions outside the stored digits hold zeros.
static void emit_digits(struct sink *sink, const struct decimal *number, long from, long count) {
    long before = from >= 0 ? 0 : -from < count ? -from : count;
    from += before, count -= before;
    long stored = count == 0 || from >= number->count ? 0 : number->count - from < count ? number->count - from : count;
    __emit_copies(sink, '0', before);
    if (stored > 0) __emit(sink, number->digits + from, (size_t)stored);
    __emit_copies(sink, '0', count - stored);
}

// Emits the field with the point after `whole` digits. An exponent follows unless `marker` is zero.
static void emit_number(struct sink *sink, const struct conversion *conversion, const char *prefix,
                        const struct decimal *number, long whole, long fraction, char marker) {
    char suffix[8], *end = suffix + sizeof suffix, *first = end;
    if (marker) {
        long exponent = number->point - 1;
        first = decimal_digits(end, (uint64_t)(exponent < 0 ? -exponent : exponent));
        while (end - first < (to_lower(marker) == 'e' ? 2 : 1)) *--first = '0';
        *--first = exponent < 0 ? '-' : '+';
        *--first = marker;
    }
    long leading = whole > 0 ? whole : 1;
    bool has_point = fraction > 0 || conversion->alternate;
    long padding = __open_field(sink, conversion, prefix, (size_t)(leading + has_point + fraction + (end - first)));
    emit_digits(sink, number, whole > 0 ? 0 : -1, leading);
    __emit(sink, ".", has_point);
    emit_digits(sink, number, whole, fraction);
    __emit(sink, first, (size_t)(end - first));
    __emit_copies(sink, ' ', padding);
}

static void format_decimal(struct sink *sink, const struct conversion *conversion, const char *prefix, double value) {
    struct decimal number;
    expand(&number, value);
    int style = to_lower(conversion->letter);
    long precision = conversion->precision < 0 ? 6 : conversion->precision;
    bool scientific = style == 'e';
    if (style == 'g') {
        long significant = precision == 0 ? 1 : precision;
        round_to(&number, significant);
        scientific = number.point < -3 || number.point > significant;
        precision = (conversion->alternate ? significant : number.count) - (scientific ? 1 : number.point);
        if (precision < 0) precision = 0;
    }
    round_to(&number, precision + (scientific ? 1 : number.point));
    char marker = !scientific ? 0 : style == conversion->letter ? 'e' : 'E';
    emit_number(sink, conversion, prefix, &number, scientific ? 1 : number.point, precision, marker);
}

static void format_hexadecimal(struct sink *sink, const struct conversion *conversion, char sign, double value) {
    enum { FRACTION_DIGITS = 13 };
    bool upper = conversion->letter == 'A';
    int precision = conversion->precision, field = exponent_field(value);
    uint64_t mantissa = (bits_of(value) & FRACTION_MASK) | (uint64_t)(field != 0) << 52;
    if (precision >= 0 && precision < FRACTION_DIGITS) {
        int dropped = 4 * (FRACTION_DIGITS - precision);
        mantissa = shift_rounding(mantissa, dropped) << dropped;
    }
    struct decimal number;
    number.digits = number.storage;
    number.count = FRACTION_DIGITS + 1;
    number.point = 1 + (value == 0 ? 0 : field == 0 ? -1022 : field - 1023);
    for (int i = FRACTION_DIGITS; i >= 0; i--, mantissa >>= 4)
        number.digits[i] = (upper ? "0123456789ABCDEF" : "0123456789abcdef")[mantissa & 15];
    trim_zeros(&number);
    if (precision < 0) precision = number.count > 0 ? (int)number.count - 1 : 0;
    char prefix[] = {sign, '0', upper ? 'X' : 'x', 0};
    emit_number(sink, conversion, prefix + !sign, &number, 1, precision, upper ? 'P' : 'p');
}

void __format_float(struct sink *sink, struct conversion *conversion, double value) {
    char prefix[] = {signbit(value) ? '-' : conversion->sign, 0};
    if (!isfinite(value)) {
        bool upper = conversion->letter < 'a';
        conversion->zeros = false;
        long padding = __open_field(sink, conversion, prefix, 3);
        __emit(sink, isnan(value) ? (upper ? "NAN" : "nan") : (upper ? "INF" : "inf"), 3);
        __emit_copies(sink, ' ', padding);
    } else if (to_lower(conversion->letter) == 'a') {
        format_hexadecimal(sink, conversion, prefix[0], value);
    } else {
        format_decimal(sink, conversion, prefix, value);
    }
}
