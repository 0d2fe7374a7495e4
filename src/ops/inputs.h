/* What requests are made of. An operation borrows these while it runs. */
#ifndef FW_OPS_INPUTS_H
#define FW_OPS_INPUTS_H

#include "mesh/location.h"

#define FW_MAX_SHAPES ((size_t)1000)
#define FW_MAX_SHAPE_NAME 255

typedef struct fw_input_mesh {
    const fw_mesh *mesh;
    const fw_digest *id; /* NULL unless it is stored */
    const char *label;   /* for messages, such as "source" or "shapes[31].mesh (blink)" */
} fw_input_mesh;

/* A cache key for the mesh's geometry. */
static inline fw_digest fw_input_mesh_key(const fw_input_mesh *input) {
    return input->id ? *input->id : fw_mesh_digest(input->mesh);
}

/* Places on a mesh. Two lists that belong together are parallel. All zero is a list that was not given. */
typedef struct fw_landmark_list {
    const char *field; /* for messages */
    size_t count;
    const fw_location *locations;
    const char *const *names; /* may be NULL, as may each name */
    const uint32_t *numbers;  /* each one's index in the user's list, if some were dropped or moved; else NULL */
} fw_landmark_list;

typedef struct fw_citation {
    char text[160];
} fw_citation;

/* Such as "landmarks[7] (chin)". The name may be NULL. */
fw_citation fw_cite_item(const char *field, size_t index, const char *name);
fw_citation fw_cite_landmark(const fw_landmark_list *list, size_t item);

fw_vec3 *fw_landmark_positions(fw_context *ctx, fw_arena *arena, const fw_landmark_list *list);

/* A factor for each vertex. */
typedef struct fw_weights {
    double uniform;
    const double *values; /* if not NULL, these count instead */
} fw_weights;

static inline double fw_weight_at(const fw_weights *weights, size_t vertex) {
    return weights->values ? weights->values[vertex] : weights->uniform;
}

/* The factor that all vertices share, for a function that takes `values` apart. */
static inline double fw_common_weight(const fw_weights *weights) {
    return weights->values ? 1 : weights->uniform;
}

typedef struct fw_names {
    size_t count;
    const char *const *items;
} fw_names;

typedef struct fw_name_pair {
    const char *key, *value; /* a word that stands alone has no value */
} fw_name_pair;

typedef struct fw_name_pairs {
    size_t count;
    const fw_name_pair *items;
} fw_name_pairs;

/* A pose of a neutral head: a mesh of its topology, with or without one of that mesh's shapes applied. */
typedef struct fw_expression {
    const char *name;
    const fw_input_mesh *input;
    const fw_shape *shape; /* may be NULL */
} fw_expression;

typedef struct fw_expression_list {
    size_t count;
    const fw_expression *items;
} fw_expression_list;

/* How far the expression moves each vertex of the neutral head. */
void fw_expression_deltas(const fw_expression *expression, const fw_mesh *neutral, fw_vec3 *deltas);

/* An expression for each of the mesh's own shapes. */
bool fw_own_expressions(fw_context *ctx, fw_arena *arena, const fw_input_mesh *input, fw_expression_list *list);

#endif
