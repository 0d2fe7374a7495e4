/* Numbers as text, whatever the locale. Text costs more than the mathematics, so the usual cases avoid libc. */
#ifndef FW_BASE_NUMBER_H
#define FW_BASE_NUMBER_H

#include "base/buffer.h"

/* Reads a decimal number, correctly rounded; returns its end, or NULL. Overflow gives an infinity. "nan", "inf" and
 * hexadecimal are not numbers. */
const char *fw_parse_double(const char *text, const char *end, double *value);

/* True if all of the text is one finite number. */
bool fw_parse_whole_double(fw_bytes text, double *value);

/* How to print: `significant` digits if that is not 0, else `decimals` places. Trailing zeros are dropped. */
typedef struct fw_number_style {
    int significant;
    int decimals;
} fw_number_style;

/* Prints the fewest digits that read back as the same double. */
#define FW_EXACT_STYLE ((fw_number_style){.significant = 17})

/* The style that resolves 1e-7 of `extent`, unless `precision` asks for that many significant digits. */
fw_number_style fw_number_style_for(double extent, int precision);

/* The largest change that the style may fail to show; 0 for significant digits. */
double fw_number_style_tolerance(fw_number_style style);

/* These write at most FW_NUMBER_SIZE bytes and return the end, where there is no NUL. */
#define FW_NUMBER_SIZE 32
char *fw_format_double(char *out, double value, fw_number_style style);
char *fw_format_unsigned(char *out, uint64_t value);

void fw_buffer_put_unsigned(fw_buffer *buffer, uint64_t value);
void fw_buffer_put_doubles(fw_buffer *buffer, const double *values, size_t count, char separator,
                           fw_number_style style);

#endif
