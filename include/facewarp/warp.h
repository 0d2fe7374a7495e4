/* A warp moves a model's vertices as its landmarks move. Creating it does all the work that depends on the landmarks
 * alone, so that each set of displacements is cheap. It never changes, so threads may share it. */
#ifndef FACEWARP_WARP_H
#define FACEWARP_WARP_H

#include "facewarp/model.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_warp fw_warp;

typedef struct fw_warp_options {
    size_t size;
    const char *kernel;     /* such as "surface" or "layered"; NULL is "auto", whose choice may improve */
    const char *polynomial; /* "none", "constant" or "affine"; NULL for the kernel's own */
    double c;               /* the kernel's width; 0 chooses it from the landmarks */
    double smoothing;       /* added to the matrix's diagonal; 0 meets the landmarks exactly */
    size_t layers;          /* for "layered", up to 24; 0 for enough to reach the closest pair of landmarks */
} fw_warp_options;

static inline fw_warp_options fw_warp_defaults(void) {
    fw_warp_options options = {sizeof options, NULL, NULL, 0, 0, 0};
    return options;
}

/* The landmarks are `count` points, or `count` vertex indices. The "surface" kernel takes a point to the closest place
 * on the skin. The warp keeps the model alive. */
FW_API fw_warp *fw_warp_at_points(fw_session *session, const fw_model *model, const double *landmarks, size_t count,
                                  const fw_warp_options *options);
FW_API fw_warp *fw_warp_at_vertices(fw_session *session, const fw_model *model, const uint32_t *landmarks, size_t count,
                                    const fw_warp_options *options);

FW_API void fw_warp_free(fw_warp *warp);

typedef struct fw_warp_apply_options {
    size_t size;
    double strength;       /* scales the motion */
    const double *weights; /* one number a vertex, which scales it too; NULL for 1 */
    const char *align;     /* pose to take out of the targets first: "none" (NULL), "rigid" or "similarity" */
} fw_warp_apply_options;

static inline fw_warp_apply_options fw_warp_apply_defaults(void) {
    fw_warp_apply_options options = {sizeof options, 1, NULL, NULL};
    return options;
}

/* Takes one displacement a landmark, and fills `positions`, which must overlap no input, with one point a vertex. */
FW_API bool fw_warp_apply(fw_session *session, const fw_warp *warp, const double *displacements,
                          const fw_warp_apply_options *options, double *positions);

FW_END_DECLARATIONS

#endif
