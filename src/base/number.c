#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"

enum {
    MAX_EXACT_POWER = 22,
    MAX_MANTISSA_DIGITS = 19,
    MAX_NUMBER_LENGTH = 1100 /* enough for any double written out in full */
};
#define MAX_EXACT_INTEGER (UINT64_C(1) << 53)

static const double POWERS_OF_TEN[MAX_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static locale_t plain_locale;

static void create_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* A program that links the library may have chosen a locale with decimal commas. */
static locale_t use_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain_locale);
    return uselocale(plain_locale);
}

/* Not inlined, or every number would pay for its stack. */
__attribute__((noinline)) static const char *parse_with_libc(const char *text, const char *end, double *value) {
    char copy[MAX_NUMBER_LENGTH + 1];
    size_t length = (size_t)(end - text);
    if (length > MAX_NUMBER_LENGTH)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    locale_t previous = use_plain_locale();
    *value = strtod(copy, NULL);
    uselocale(previous);
    return end;
}

/* `at` is on the "e". Returns it unchanged if no exponent follows. */
static const char *parse_exponent(const char *at, const char *end, ptrdiff_t *exponent) {
    const char *digit = at + 1;
    bool negative = digit < end && *digit == '-';
    digit += digit < end && (negative || *digit == '+');
    if (digit == end || !fw_is_digit(*digit))
        return at;
    ptrdiff_t size = 0;
    for (; digit < end && fw_is_digit(*digit); digit++)
        size = size < 100000 ? size * 10 + (*digit - '0') : size;
    *exponent += negative ? -size : size;
    return digit;
}

const char *fw_parse_double(const char *text, const char *end, double *value) {
    if (text == end)
        return NULL;
    bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t mantissa = 0;
    const char *at = fw_read_few_digits(first, end, &mantissa);
    ptrdiff_t digits = at - first;
    ptrdiff_t exponent = 0;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = fw_read_digits(fraction, end, &mantissa);
        exponent = fraction - at;
        digits -= exponent;
    }
    if (digits == 0)
        return NULL;
    if (at < end && (*at | 0x20) == 'e')
        at = parse_exponent(at, end, &exponent);
    if (digits > MAX_MANTISSA_DIGITS || mantissa > MAX_EXACT_INTEGER || exponent < -MAX_EXACT_POWER ||
        exponent > MAX_EXACT_POWER)
        return parse_with_libc(text, at, value);
    /* Clinger, "How to read floating point numbers accurately" (1990): both operands are exact, so one rounding. */
    double size = (double)(int64_t)mantissa;
    size = exponent < 0 ? size / POWERS_OF_TEN[-exponent] : size * POWERS_OF_TEN[exponent];
    *value = copysign(size, 0.5 - negative);
    return at;
}

bool fw_parse_whole_double(fw_bytes text, double *value) {
    const char *end = text.data + text.size;
    return text.size > 0 && fw_parse_double(text.data, end, value) == end && isfinite(*value);
}

fw_number_style fw_number_style_for(double extent, int precision) {
    if (precision > 0)
        return (fw_number_style){.significant = precision};
    double decimals = ceil(7 - log10(extent));
    return decimals <= MAX_EXACT_POWER ? (fw_number_style){.decimals = (int)fw_max(decimals, 0)} : FW_EXACT_STYLE;
}

double fw_number_style_tolerance(fw_number_style style) {
    return style.significant ? 0 : 0.5 / POWERS_OF_TEN[style.decimals];
}

static int count_digits(uint64_t value) {
    int count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* Writes the last `count` digits of the value. */
FW_INLINE void write_digits(char *out, int count, uint64_t value) {
    static const char PAIRS[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(out + count - 2, PAIRS + 2 * (value % 100), 2);
    if (count > 0)
        *out = (char)('0' + value % 10);
}

char *fw_format_unsigned(char *out, uint64_t value) {
    int count = count_digits(value);
    write_digits(out, count, value);
    return out + count;
}

static char *format_significant(char *out, double value, int digits) {
    locale_t previous = use_plain_locale();
    int length = 0;
    /* 15 digits show every shorter number as it was typed; more are used only when they change what is read back. */
    for (int tried = digits < 15 ? digits : 15; tried <= digits; tried++) {
        length = snprintf(out, FW_NUMBER_SIZE, "%.*g", tried, value);
        if (tried == digits || strtod(out, NULL) == value)
            break;
    }
    uselocale(previous);
    return out + length;
}

/* The fraction is not zero. */
FW_INLINE char *format_fraction(char *out, uint64_t fraction, int decimals) {
    *out++ = '.';
    if (decimals > 8) {
        write_digits(out, decimals, fraction);
        while (out[decimals - 1] == '0')
            decimals--;
        return out + decimals;
    }
    uint64_t digits = fw_split_digits((uint32_t)fraction) >> 8 * (8 - decimals);
    uint64_t text = digits + FW_IN_EACH_BYTE('0');
    memcpy(out, &text, sizeof text);
    return out + 8 - __builtin_clzll(digits) / 8;
}

char *fw_format_double(char *out, double value, fw_number_style style) {
    if (value == 0) {
        *out = '0';
        return out + 1;
    }
    if (style.significant)
        return format_significant(out, value, style.significant);
    double size = fabs(value);
    if (!(size * POWERS_OF_TEN[style.decimals] < 1e15))
        return format_significant(out, value, 17);
    int64_t whole = (int64_t)size;
    int64_t fraction = (int64_t)((size - (double)whole) * POWERS_OF_TEN[style.decimals] + 0.5);
    if ((double)fraction == POWERS_OF_TEN[style.decimals]) {
        whole++;
        fraction = 0;
    }
    *out = '-';
    out = fw_format_unsigned(out + ((value < 0) & (whole + fraction > 0)), (uint64_t)whole);
    return fraction == 0 ? out : format_fraction(out, (uint64_t)fraction, style.decimals);
}

void fw_buffer_put_unsigned(fw_buffer *buffer, uint64_t value) {
    char *out = fw_buffer_reserve(buffer, FW_NUMBER_SIZE);
    if (out)
        fw_buffer_commit(buffer, fw_format_unsigned(out, value));
}

void fw_buffer_put_doubles(fw_buffer *buffer, const double *values, size_t count, char separator,
                           fw_number_style style) {
    char *out = fw_buffer_reserve(buffer, count * (FW_NUMBER_SIZE + 1));
    if (!out)
        return;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            *out++ = separator;
        out = fw_format_double(out, values[i], style);
    }
    fw_buffer_commit(buffer, out);
}
