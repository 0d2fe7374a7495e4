/* Decimal digits, eight at a time in one integer. A loop over single digits would guess its end wrong too often. */
#ifndef FW_BASE_DIGITS_H
#define FW_BASE_DIGITS_H

#include "base/binary.h"

#define FW_IN_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline bool fw_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Appends the digits at `at` to the number, which may wrap around, and returns their end. */
FW_INLINE const char *fw_read_few_digits(const char *at, const char *end, uint64_t *number) {
    for (; at < end && fw_is_digit(*at); at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}

/* The number in the first `count` bytes, from 1 to 8, which hold digits' values. */
FW_INLINE uint32_t fw_join_digits(uint64_t lanes, int count) {
    lanes <<= 64 - 8 * count;
    /* Neighbours join into pairs, fours and then all eight. */
    lanes = (lanes * (10 * 0x100 + 1) >> 8) & 0x00ff00ff00ff00ff;
    lanes = (lanes * (100 * 0x10000 + 1) >> 16) & 0x0000ffff0000ffff;
    return (uint32_t)(lanes * (10000 * UINT64_C(0x100000000) + 1) >> 32);
}

/* As fw_read_few_digits, but quicker from about three digits on. */
FW_INLINE const char *fw_read_digits(const char *at, const char *end, uint64_t *number) {
    static const uint32_t SHIFTS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    while (end - at >= 8) {
        uint64_t lanes;
        memcpy(&lanes, at, sizeof lanes);
        lanes ^= FW_IN_EACH_BYTE('0');
        uint64_t others = ((lanes + FW_IN_EACH_BYTE(0x80 - 10)) | lanes) & FW_IN_EACH_BYTE(0x80);
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        if (count == 0)
            return at;
        *number = *number * SHIFTS[count] + fw_join_digits(lanes, count);
        at += count;
        if (others)
            return at;
    }
    return fw_read_few_digits(at, end, number);
}

/* The digits of a number below 10⁸, with values 0 to 9 and the first in the lowest byte. */
FW_INLINE uint64_t fw_split_digits(uint32_t number) {
    uint64_t lanes = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (lanes * 10486 >> 20) & 0x0000007f0000007f;
    lanes = hundreds | (lanes - 100 * hundreds) << 16;
    uint64_t tens = (lanes * 103 >> 10) & 0x000f000f000f000f;
    return tens | (lanes - 10 * tens) << 8;
}

#endif
