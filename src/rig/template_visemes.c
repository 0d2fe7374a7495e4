#include "rig/template_visemes.h"

/* clang-format off */
#define BOTH(shape, weight) {shape "Left", weight}, {shape "Right", weight}

const fw_viseme FW_VISEMES[FW_VISEME_COUNT] = {
    {.name = "viseme_sil"},

    /* p, b, m: the lips press together while the jaw is a little open. */
    {"viseme_PP", {{"jawOpen", 0.08}, {"mouthClose", 0.08}, {"mouthRollLower", 0.35}, {"mouthRollUpper", 0.35},
                   BOTH("mouthPress", 0.4)}},
    /* f, v: the lower lip tucks under the upper teeth. */
    {"viseme_FF", {{"jawOpen", 0.05}, {"mouthRollLower", 0.75}, BOTH("mouthUpperUp", 0.35), BOTH("mouthDimple", 0.1)}},
    /* th: the tongue's tip shows between the teeth. */
    {"viseme_TH", {{"jawOpen", 0.08}, {"tongueOut", 0.4}, BOTH("mouthUpperUp", 0.2), BOTH("mouthLowerDown", 0.45)}},
    /* t, d */
    {"viseme_DD", {{"jawOpen", 0.14}, BOTH("mouthUpperUp", 0.25), BOTH("mouthLowerDown", 0.35),
                   BOTH("mouthStretch", 0.1)}},
    /* k, g */
    {"viseme_kk", {{"jawOpen", 0.24}, BOTH("mouthUpperUp", 0.15), BOTH("mouthLowerDown", 0.25),
                   BOTH("mouthStretch", 0.2)}},
    /* ch, j, sh: the lips flare before teeth that nearly meet. */
    {"viseme_CH", {{"jawOpen", 0.05}, {"mouthFunnel", 0.65}, BOTH("mouthUpperUp", 0.2), BOTH("mouthLowerDown", 0.2)}},
    /* s, z: the lips spread before teeth that meet. */
    {"viseme_SS", {{"jawOpen", 0.03}, BOTH("mouthUpperUp", 0.25), BOTH("mouthLowerDown", 0.55),
                   BOTH("mouthStretch", 0.2), BOTH("mouthSmile", 0.12)}},
    /* n, l */
    {"viseme_nn", {{"jawOpen", 0.14}, {"tongueOut", 0.12}, BOTH("mouthUpperUp", 0.12), BOTH("mouthLowerDown", 0.15)}},
    /* r */
    {"viseme_RR", {{"jawOpen", 0.1}, {"mouthFunnel", 0.35}, {"mouthPucker", 0.3}, BOTH("mouthUpperUp", 0.1)}},

    /* The vowels of "car", "bed", "tip", "toe" and "boot". */
    {"viseme_aa", {{"jawOpen", 0.55}, BOTH("mouthUpperUp", 0.2), BOTH("mouthLowerDown", 0.25),
                   BOTH("mouthStretch", 0.1)}},
    {"viseme_E", {{"jawOpen", 0.28}, BOTH("mouthUpperUp", 0.22), BOTH("mouthLowerDown", 0.35),
                  BOTH("mouthStretch", 0.3), BOTH("mouthSmile", 0.2)}},
    {"viseme_I", {{"jawOpen", 0.12}, BOTH("mouthUpperUp", 0.2), BOTH("mouthLowerDown", 0.45),
                  BOTH("mouthStretch", 0.3), BOTH("mouthSmile", 0.32)}},
    {"viseme_O", {{"jawOpen", 0.4}, {"mouthFunnel", 0.3}, {"mouthPucker", 0.6}}},
    {"viseme_U", {{"jawOpen", 0.12}, {"mouthFunnel", 0.2}, {"mouthPucker", 0.85}}},
};
/* clang-format on */
