/* Knowing a shape by its name, however a tool spells it: in any letter case, with words apart or together, with _L and
 * _R for the sides, or behind a prefix such as "AK_25_" or "blendShape1.". */
#ifndef FW_MESH_SHAPE_NAMES_H
#define FW_MESH_SHAPE_NAMES_H

#include "base/arena.h"

enum {
    FW_ARKIT_SHAPE_COUNT = 52,
    FW_VISEME_SHAPE_COUNT = 15,
    FW_STANDARD_SHAPE_COUNT = FW_ARKIT_SHAPE_COUNT + FW_VISEME_SHAPE_COUNT
};

/* Apple's ARKit names, and then the visemes. */
extern const char *const FW_STANDARD_SHAPE_NAMES[FW_STANDARD_SHAPE_COUNT];

typedef enum fw_shape_half {
    FW_WHOLE_SHAPE,
    FW_LEFT_HALF,
    FW_RIGHT_HALF
} fw_shape_half;

typedef struct fw_standard_shape {
    uint32_t index;     /* in FW_STANDARD_SHAPE_NAMES, or FW_NONE */
    fw_shape_half half; /* as in "cheekPuff_L", where the standard shape has no side */
    unsigned distance;  /* 0 for the name itself, and more the less it is like it */
} fw_standard_shape;

fw_standard_shape fw_standard_shape_of(const char *name);

/* For each of a mesh's `shapes`, the index of the one among `names` that stands for it, or FW_NONE. Several shapes get
 * one name if they are its halves, or equally like it, as "face.jawOpen" and "teeth.jawOpen" are. A rig that has a
 * shape twice, as "AK_25_JawOpen" and "SR_21_Jaw_Open", gets only the likelier. The names need not be standard ones. */
uint32_t *fw_match_shape_names(fw_context *ctx, fw_arena *arena, const char *const *shapes, size_t shape_count,
                               const char *const *names, size_t name_count);

#endif
