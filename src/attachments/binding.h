/* Soft things that follow a skin. Each node is drawn to the place that its root carries it to, the harder the nearer it
 * is, while its edges turn as the skin does. So it is smooth where the nearest skin jumps, and exact for a pose. */
#ifndef FW_ATTACHMENTS_BINDING_H
#define FW_ATTACHMENTS_BINDING_H

#include "attachments/roots.h"

typedef struct fw_binding fw_binding;

typedef struct fw_binding_options {
    const bool *is_bound; /* one flag a node of `loose`, the same throughout a piece; NULL binds all */
    const bool *is_held;  /* the same, for fw_binding_spread; may be NULL */
    double growth_size;   /* see fw_find_roots */
    bool scales;          /* offsets and edges grow with the skin */
} fw_binding_options;

/* Borrows both surfaces, which may share their nodes. The skin must have a triangle. */
fw_binding *fw_bind(fw_context *ctx, fw_arena *arena, const fw_surface *loose, const fw_surface *skin,
                    const fw_binding_options *options);

/* Sets the motions of the bound nodes. The two arrays are one if the surfaces share their nodes. */
void fw_binding_follow(const fw_binding *binding, const fw_vec3 *skin_motions, fw_vec3 *motions);

/* Given corrections that are zero but on the held nodes, lets them fade out over the nodes around. */
void fw_binding_spread(const fw_binding *binding, fw_vec3 *corrections);

typedef struct fw_bound_nodes {
    size_t count;
    const uint32_t *nodes;
    const fw_root *roots;
} fw_bound_nodes;

fw_bound_nodes fw_binding_nodes(const fw_binding *binding);

/* The least distance of a bound node from the skin. */
double fw_binding_gap(const fw_binding *binding);

#endif
