/* Mixing expressions of one topology. */
#ifndef FW_BLEND_BLEND_H
#define FW_BLEND_BLEND_H

#include "mesh/mesh.h"

#define FW_DEFAULT_FADE 0.25
#define FW_MAX_SOURCES ((size_t)1000)

typedef enum fw_combine {
    FW_COMBINE_AVERAGE,
    FW_COMBINE_ADD
} fw_combine;

extern const char *const FW_COMBINE_NAMES[];

/* strength · weight · (posed − neutral) for `count` vertices. Weights may be NULL. */
bool fw_source_motion(fw_context *ctx, fw_arena *arena, const fw_vec3 *posed, const fw_vec3 *neutral, double strength,
                      const double *weights, size_t count, fw_shape *motion);

/* Each source is such a motion. Averaging counts a source in full where it moves a vertex at least `fade` times as far
 * as the strongest does, and less below that. */
bool fw_blend_sources(fw_context *ctx, const fw_shape *sources, size_t source_count, fw_combine combine, double fade,
                      size_t vertex_count, fw_vec3 *displacements);

#endif
