/* Powers and logarithms from plain vector arithmetic, good to a few units in the last place. Define LANES first. */
#ifndef FW_NUMERIC_KERNEL_SERIES_H
#define FW_NUMERIC_KERNEL_SERIES_H

#include "base/vec3.h"

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t vec_bits __attribute__((vector_size(LANES * sizeof(double))));

/* 2^−x is 0 from here on, about 1e-40: no visible motion, and no slow denormals in later products. */
#define EXP_CUTOFF 133.0

/* Adding this rounds a small number to an integer, which then stands in the low bits. */
#define ROUNDER 0x1.8p52

/* The value where it exceeds the floor, else 0. */
FW_INLINE vec vec_above(vec value, double floor) {
    return (vec)((vec_bits)value & (vec_bits)(value > floor));
}

/* 2^−x = 2ⁿ 2^−t with |t| ≤ ½, by the polynomial that meets 2^−t at eleven Chebyshev nodes. Even and odd terms make two
 * shorter chains. */
FW_INLINE vec series_half_to_the(vec x) {
    vec rounded = ROUNDER - x;
    vec t = (rounded - ROUNDER) + x;
    vec t2 = t * t;
    vec even = 0.0001540353044173605 + t2 * (1.321544258792169e-06 + t2 * 7.072585949269223e-09);
    vec odd = 0.0013333558230164974 + t2 * (1.5252657260200837e-05 + t2 * 1.0208690299958306e-07);
    even = 1 + t2 * (0.24022650695910097 + t2 * (0.009618129107606888 + t2 * even));
    odd = 0.69314718055995 + t2 * (0.05550410866444772 + t2 * odd);
    vec_bits scaled = (vec_bits)(even - t * odd) + ((vec_bits)rounded << 52);
    return (vec)(scaled & (vec_bits)(x < EXP_CUTOFF));
}

/* log(2ⁿ m) = n log 2 + 2 atanh(s), with m between √½ and √2 and s = (m − 1)/(m + 1). x is positive and normal. */
FW_INLINE vec vec_log(vec x) {
    const uint64_t one = 0x3ff0000000000000;
    const uint64_t root_half = 0x3fe6a09e667f3bcd;
    vec_bits biased = ((vec_bits)x + (one - root_half)) >> 52;
    vec m = (vec)((vec_bits)x - (biased << 52) + one);
    vec n = (vec)(biased | (vec_bits)((vec){0} + ROUNDER)) - (ROUNDER + 1023);
    vec s = (m - 1) / (m + 1);
    vec s2 = s * s;
    vec s4 = s2 * s2;
    vec even = 2 + s4 * (2 / 5.0 + s4 * (2 / 9.0 + s4 * (2 / 13.0 + s4 * (2 / 17.0))));
    vec odd = 2 / 3.0 + s4 * (2 / 7.0 + s4 * (2 / 11.0 + s4 * (2 / 15.0 + s4 * (2 / 19.0))));
    return n * M_LN2 + s * (even + s2 * odd);
}

#endif
