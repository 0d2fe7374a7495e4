/* exp and log from plain vector arithmetic, good to a few units in the last place. Define LANES first. */
#ifndef FW_DEFORM_KERNEL_SERIES_H
#define FW_DEFORM_KERNEL_SERIES_H

#include "base/vec3.h"

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t vec_bits __attribute__((vector_size(LANES * sizeof(double))));

/* exp(−x) is 0 from here on, about 1e-40: no visible motion, and no slow denormals in later products. */
#define EXP_CUTOFF 92.0

/* Adding this rounds a small number to an integer, which then stands in the low bits. */
#define ROUNDER 0x1.8p52

/* The value where it exceeds the floor, else 0. */
FW_INLINE vec vec_above(vec value, double floor) {
    return (vec)((vec_bits)value & (vec_bits)(value > floor));
}

/* exp(−x) = 2ⁿ exp(t) with |t| ≤ log(2)/2, by Taylor's series. Even and odd terms make two shorter chains. */
FW_INLINE vec series_negative_exp(vec x) {
    vec rounded = ROUNDER - x * M_LOG2E;
    vec t = (ROUNDER - rounded) * M_LN2 - x;
    vec t2 = t * t;
    vec even = 1 / 40320.0 + t2 * (1 / 3628800.0 + t2 * (1 / 479001600.0));
    vec odd = 1 / 5040.0 + t2 * (1 / 362880.0 + t2 * (1 / 39916800.0));
    even = 1 + t2 * (1 / 2.0 + t2 * (1 / 24.0 + t2 * (1 / 720.0 + t2 * even)));
    odd = 1 + t2 * (1 / 6.0 + t2 * (1 / 120.0 + t2 * odd));
    vec_bits scaled = (vec_bits)(even + t * odd) + ((vec_bits)rounded << 52);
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
