/* A template's own shapes under Apple's names, and the visemes that are mixed from those. */
#ifndef FW_RIG_MIXING_H
#define FW_RIG_MIXING_H

#include "mesh/mesh.h"

/* Σ weight · shape, on a mesh of `vertex_count` vertices. The name is borrowed. */
bool fw_mix_shapes(fw_context *ctx, fw_arena *arena, const char *name, const fw_shape *const *parts,
                   const double *weights, size_t count, size_t vertex_count, fw_shape *mixed);

/* Sets FW_VISEME_COUNT shapes. A part that `shapes` lacks, such as ICT-FaceKit's tongueOut, counts as no motion. */
bool fw_mix_visemes(fw_context *ctx, fw_arena *arena, const fw_shape *shapes, size_t count, size_t vertex_count,
                    fw_shape *visemes);

#endif
