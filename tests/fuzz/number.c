/* Numbers as text, with the C library as the judge. Each word of an input is read and printed, and so are its first
 * eight bytes, as the bits of a number. */
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/number.h"
#include "base/text.h"
#include "fuzz.h"

enum {
    MAX_WORD = 1100, /* a longer number is refused */
    MAX_DECIMALS = 22
};

typedef struct number_text {
    char text[64];
} number_text;

/* The block has no more room than is promised, so that AddressSanitizer sees a write past it. */
static number_text format_double(fw_context *ctx, double value, fw_number_style style) {
    char room[FW_NUMBER_SIZE];
    number_text result = {0};
    size_t size = (size_t)(fw_format_double(room, value, style) - room);
    REQUIRE(size > 0 && size <= sizeof room);
    memcpy(result.text, room, size);
    return result;
}

static bool prints_as(const char *text, long double value, int decimals) {
    char expected[64];
    char *end = expected + snprintf(expected, sizeof expected, "%#.*Lf", decimals, value);
    while (end[-1] == '0')
        end--;
    end[-(end[-1] == '.')] = '\0';
    return strcmp(text, strcmp(expected, "-0") == 0 ? "0" : expected) == 0;
}

static void check_decimals(fw_context *ctx, double value, int decimals) {
    number_text printed = format_double(ctx, value, (fw_number_style){.decimals = decimals});
    if (fabs(value) * pow(10, decimals) > 0.99e15 && strtod(printed.text, NULL) == value)
        return;
    /* Within two roundings of a tie, either neighbour will do. */
    REQUIRE(fabs(value) < 1e16 && (prints_as(printed.text, value * (1 + 0x1p-52L), decimals) ||
                                   prints_as(printed.text, value * (1 - 0x1p-52L), decimals)));
}

static void check_printing(fw_context *ctx, double value, size_t choice) {
    if (!isfinite(value))
        return;
    REQUIRE(strtod(format_double(ctx, value, FW_EXACT_STYLE).text, NULL) == value);
    char expected[64];
    int significant = 1 + (int)(choice % 15);
    snprintf(expected, sizeof expected, "%.*g", significant, value == 0 ? 0 : value);
    REQUIRE(strcmp(format_double(ctx, value, (fw_number_style){.significant = significant}).text, expected) == 0);
    for (int decimals = 0; decimals <= MAX_DECIMALS; decimals++)
        check_decimals(ctx, value, decimals);
}

static void check_integer(fw_context *ctx, uint64_t value) {
    char text[FW_NUMBER_SIZE + 1], expected[FW_NUMBER_SIZE];
    *fw_format_unsigned(text, value) = '\0';
    snprintf(expected, sizeof expected, "%ju", (uintmax_t)value);
    REQUIRE(strcmp(text, expected) == 0);
    uint32_t low = (uint32_t)(value % 100000000);
    uint64_t lanes = fw_split_digits(low) + FW_IN_EACH_BYTE('0');
    snprintf(expected, sizeof expected, "%08u", low);
    REQUIRE(memcmp(&lanes, expected, sizeof lanes) == 0);
}

/* Here and below, `word` is a string with the first word of `rest`. The reader is shown what follows it too. */
static void check_digits(fw_context *ctx, const char *word, fw_bytes rest) {
    uint64_t value = 0;
    size_t count = strspn(word, "0123456789");
    REQUIRE(fw_read_digits(rest.data, rest.data + rest.size, &value) == rest.data + count);
    REQUIRE(count > 19 || value == (count > 0 ? strtoull(word, NULL, 10) : 0));
    check_integer(ctx, value);
}

static bool check_double(fw_context *ctx, char *word, fw_bytes rest) {
    size_t size = strlen(word);
    word[strspn(word, "0123456789+-.eE")] = '\0'; /* strtod also knows nan, inf and hexadecimal */
    char *expected_end = NULL;
    double expected = strtod(word, &expected_end), value = 0;
    const char *end = fw_parse_double(rest.data, rest.data + rest.size, &value);
    REQUIRE(end == (expected_end > word ? rest.data + (expected_end - word) : NULL));
    REQUIRE(!end || (value == expected && !signbit(value) == !signbit(expected)));
    check_printing(ctx, value, size);
    return end == rest.data + size;
}

bool fuzz_number(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    const char *end = input.data + input.size;
    union {
        uint64_t integer;
        double real;
    } bits = {0};
    memcpy(&bits, input.data, fw_min_size(input.size, sizeof bits));
    check_integer(ctx, bits.integer);
    check_printing(ctx, bits.real, input.size);
    bool has_only_numbers = true;
    for (fw_bytes word; (word = fw_next_word(&input)).size > 0 && word.size <= MAX_WORD;) {
        char *copy = fw_arena_copy(ctx, arena, word);
        check_digits(ctx, copy, fw_bytes_between(word.data, end));
        has_only_numbers &= check_double(ctx, copy, fw_bytes_between(word.data, end));
    }
    return has_only_numbers;
}
