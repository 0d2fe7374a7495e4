/* Mixing expressions of one topology. */
#ifndef FW_DEFORM_BLEND_H
#define FW_DEFORM_BLEND_H

#include "mesh/mesh.h"

#define FW_DEFAULT_FADE 0.25

typedef enum fw_combine {
    FW_COMBINE_AVERAGE,
    FW_COMBINE_ADD
} fw_combine;

/* Each source is how far it moves the vertices, with its strength and weights applied. Averaging counts a source in
 * full where it moves a vertex at least `fade` times as far as the strongest does, and less below that. */
bool fw_blend_sources(fw_context *ctx, const fw_shape *sources, size_t source_count, fw_combine combine, double fade,
                      size_t vertex_count, fw_vec3 *displacements);

#endif
