#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

#include "support.h"

enum {
    TRIALS = 20000
};

static void expect_as_strtod(const char *text) {
    char *end;
    double expected = strtod(text, &end), value = 0;
    const char *stop = fw_parse_double(text, text + strlen(text), &value);
    EXPECT_MSG(stop == end && value == expected && !signbit(value) == !signbit(expected), "%s read as %.17g", text,
               value);
}

static const char *format(double value, fw_number_style style) {
    static char text[FW_NUMBER_SIZE + 1];
    *fw_format_double(text, value, style) = '\0';
    return text;
}

TEST(hard_numbers_read_as_strtod_reads_them) {
    const char *const texts[] = {"0",
                                 "-0",
                                 "+1",
                                 ".5",
                                 "5.",
                                 "1e",
                                 "1e+",
                                 "1E-2x",
                                 "1.2.3",
                                 "1,5",
                                 "1e22",
                                 "1e23",
                                 "9007199254740993",
                                 "18446744073709551617",
                                 "4.9e-324",
                                 "2.2250738585072011e-308",
                                 "1e-999",
                                 "-1e999",
                                 "0e99999999999999999999",
                                 "0.000000000000000000000000000001",
                                 "1.7976931348623157e308"};
    for (size_t i = 0; i < FW_LENGTH(texts); i++)
        expect_as_strtod(texts[i]);
}

TEST(random_numbers_read_as_strtod_reads_them) {
    for (int i = 0; i < TRIALS; i++) {
        char text[100];
        double value = random_between(-1, 1) * pow(10, random_between(-30, 30));
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", (int)(random_bits() % 22), value);
        expect_as_strtod(text);
    }
}

TEST(other_text_is_not_a_number) {
    const char *const texts[] = {"", "-", ".", "-.e1", "e5", "nan", "inf", "0x10", "1e999", " 1", "1 ", "--1"};
    double value;
    for (size_t i = 0; i < FW_LENGTH(texts); i++)
        EXPECT_MSG(!fw_parse_whole_double(fw_bytes_of(texts[i]), &value), "\"%s\" was read", texts[i]);
    EXPECT(fw_parse_whole_double((fw_bytes){"12345", 3}, &value) && value == 123);
}

TEST(the_exact_style_reads_back) {
    for (int i = 0; i < TRIALS; i++) {
        double value;
        memcpy(&value, &(uint64_t){random_bits()}, sizeof value);
        EXPECT_MSG(!isfinite(value) || strtod(format(value, FW_EXACT_STYLE), NULL) == value, "%a", value);
    }
    ck_assert_str_eq(format(0.1, FW_EXACT_STYLE), "0.1");
}

TEST(decimals_are_printed_as_snprintf_prints_them) {
    for (int i = 0; i < TRIALS; i++) {
        int decimals = i % 23;
        double value = (i % 2 ? 1 : -1) * pow(10, random_between(0, 10) - decimals);
        char expected[64];
        char *end = expected + snprintf(expected, sizeof expected, "%#.*f", decimals, value);
        while (end[-1] == '0')
            end--;
        end[-(end[-1] == '.')] = '\0';
        const char *text = format(value, (fw_number_style){.decimals = decimals});
        EXPECT_MSG(strcmp(text, expected) == 0, "%s is not %s", text, expected);
    }
    ck_assert_str_eq(format(-0.0004, (fw_number_style){.decimals = 3}), "0");
    ck_assert_str_eq(format(9.9996, (fw_number_style){.decimals = 3}), "10");
    ck_assert_str_eq(format(1e30, (fw_number_style){.decimals = 3}), "1e+30");
}

TEST(the_default_style_resolves_a_ten_millionth_of_the_extent) {
    for (int i = 0; i < TRIALS; i++) {
        double extent = pow(10, random_between(-30, 30)), value = extent * random_between(-100, 100);
        EXPECT_NEAR(strtod(format(value, fw_number_style_for(extent, 0)), NULL), value, 1e-7 * extent);
    }
}

TEST(integers_are_printed_as_snprintf_prints_them) {
    for (int i = 0; i < TRIALS; i++) {
        char text[FW_NUMBER_SIZE], expected[FW_NUMBER_SIZE];
        uint64_t value = random_bits() >> i % 64;
        *fw_format_unsigned(text, value) = '\0';
        snprintf(expected, sizeof expected, "%ju", (uintmax_t)value);
        EXPECT_MSG(strcmp(text, expected) == 0, "%s is not %s", text, expected);
    }
}
