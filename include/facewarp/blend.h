/* Mixing expressions of one topology. */
#ifndef FACEWARP_BLEND_H
#define FACEWARP_BLEND_H

#include "facewarp/model.h"

FW_BEGIN_DECLARATIONS

/* An expression. It moves each vertex by strength · weight · (position + shape − neutral), and needs `positions` or
 * `shape`. */
typedef struct fw_blend_source {
    size_t size;
    const double *positions; /* one point a vertex; NULL for the model's own */
    const char *shape;       /* the name of one of the model's morph targets, or NULL */
    const double *neutral;   /* one point a vertex; NULL for the model's own */
    const double *weights;   /* one number a vertex; NULL for 1 */
    double strength;
} fw_blend_source;

static inline fw_blend_source fw_blend_source_defaults(void) {
    fw_blend_source source = {sizeof source, NULL, NULL, NULL, NULL, 1};
    return source;
}

typedef struct fw_blend_options {
    size_t size;
    const char *combine; /* "average" (NULL): the mean of the sources that move a vertex; "add": their sum */
    double fade;         /* 0 to 1: an average counts motion below this share of the strongest only in part */
} fw_blend_options;

static inline fw_blend_options fw_blend_defaults(void) {
    fw_blend_options options = {sizeof options, NULL, 0.25};
    return options;
}

/* Takes 1 to 1000 sources, and fills `positions` with one point a vertex. */
FW_API bool fw_blend(fw_session *session, const fw_model *model, const fw_blend_source *sources, size_t count,
                     const fw_blend_options *options, double *positions);

FW_END_DECLARATIONS

#endif
