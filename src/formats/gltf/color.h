/* glTF's vertex colours are linear, and a mesh's are sRGB. */
#ifndef FW_FORMATS_GLTF_COLOR_H
#define FW_FORMATS_GLTF_COLOR_H

#include "base/vec3.h"

static inline double fw_srgb_from_linear(double value) {
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static inline double fw_linear_from_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

#endif
