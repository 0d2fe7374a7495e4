/* What of a garment lies over what of a body, at rest. */
#ifndef FW_REFIT_COVERING_H
#define FW_REFIT_COVERING_H

#include "attachments/binding.h"

/* The cosine within which a triangle lies along the skin, and does not stand on it as a lash does. */
#define FW_ALONG 0.3

/* A node of one surface and a triangle of the other. */
typedef struct fw_contact {
    uint32_t node;
    bool is_of_skin; /* the node is the body's */
    float side;      /* 1 or −1: turns the triangle's normal away from the body */
    double gap;      /* 0 if there is no contact */
    fw_anchor anchor;
} fw_contact;

typedef struct fw_covering {
    const fw_surface *garment, *skin;
    const fw_root *roots; /* one a node of the garment */
    double outward;       /* 1 or −1: turns the skin's normals out of the body */
    size_t count;
    fw_contact *contacts;
    fw_anchor *inner_layers; /* for each node of the garment, the place on it that is next below; else its own */
} fw_covering;

/* It borrows both surfaces and the binding, which must take in every node. See fw_find_roots for `growth_size`. */
fw_covering *fw_find_covering(fw_context *ctx, fw_arena *arena, const fw_surface *garment, const fw_surface *skin,
                              const fw_binding *binding, double growth_size);

/* The unit normal of an anchor's triangle. */
fw_vec3 fw_normal_at(const fw_anchor *triangle, const fw_vec3 *positions);

/* Walks over a surface for as long as that leads nearer to a point, and so stays on one layer. */
fw_anchor fw_walk_toward(const fw_surface *surface, const fw_vec3 *positions, fw_anchor anchor, fw_vec3 point);

/* The length of an offset along a normal, or NAN if it runs mostly across that. */
double fw_height_of(fw_vec3 offset, fw_vec3 normal);

#endif
