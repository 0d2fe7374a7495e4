/* Numbers in binary files, at any alignment. */
#ifndef FW_BASE_BINARY_H
#define FW_BASE_BINARY_H

#include "base/vec3.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "little-endian files are read and written with memcpy");

static inline uint16_t fw_load_u16(const char *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t fw_load_u32(const char *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline float fw_load_float(const char *at) {
    float value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Writes little-endian float32 x y z, and returns the end. */
static inline char *fw_store_vec3(char *out, fw_vec3 p) {
    float narrow[3] = {(float)p.x, (float)p.y, (float)p.z};
    memcpy(out, narrow, sizeof narrow);
    return out + sizeof narrow;
}

#endif
