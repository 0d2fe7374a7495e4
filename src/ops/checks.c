#include "ops/checks.h"

#include "ops/vertex_order.h"

/* As a share of the bounding box's diagonal. A wide-open jaw goes about a third as far. */
#define FAR_MOTION 0.2
/* Likewise, for a landmark's distance from the surface. */
#define FAR_FROM_MESH 0.05
/* Between the points of a sparse cloud there is no surface to be far from. */
#define FAR_FROM_CLOUD 0.25
/* A result may have this many deltas for each vertex that the limit allows. */
#define DELTAS_PER_VERTEX 10

enum {
    MIN_POINTS = 8, /* fewer say nothing of the whole */
    SAMPLES = 128
};

/* Without `from`, the points are motions already. */
static bool is_mostly_far(const fw_vec3 *to, const fw_vec3 *from, size_t count, double distance) {
    size_t samples = fw_min_size(count, SAMPLES);
    size_t far = 0;
    for (size_t k = 0; k < samples; k++) {
        size_t i = k * count / samples;
        far += fw_length(from ? fw_sub(to[i], from[i]) : to[i]) > distance;
    }
    return count >= MIN_POINTS && 2 * far > samples;
}

void fw_warn_of_far_targets(fw_context *ctx, const fw_vec3 *moves, size_t count, const fw_mesh *mesh) {
    double distance = FAR_MOTION * fw_box_diagonal(mesh->bounds);
    if (is_mostly_far(moves, NULL, count, distance))
        fw_warn(ctx, "far_targets",
                "most landmarks move more than %.3g; check that targets and displacements are not mixed up, or for "
                "targets in another pose or units set align",
                distance);
}

void fw_warn_of_far_expression(fw_context *ctx, const fw_input_mesh *expression, const fw_mesh *neutral) {
    double distance = FAR_MOTION * fw_box_diagonal(neutral->bounds);
    if (is_mostly_far(expression->mesh->positions, neutral->positions, neutral->vertex_count, distance))
        fw_warn(ctx, "far_expression",
                "most of %s is more than %.3g from its neutral head; check that both have the same units and pose",
                expression->label, distance);
}

void fw_warn_of_far_landmarks(fw_context *ctx, const fw_landmark_list *list, const fw_mesh *mesh) {
    double distance = (mesh->face_count > 0 ? FAR_FROM_MESH : FAR_FROM_CLOUD) * fw_box_diagonal(mesh->bounds);
    uint32_t far = fw_first_far_location(mesh, list->locations, list->count, distance);
    if (far != FW_NONE)
        fw_warn(ctx, "far_landmark", "%s is more than %.3g from the mesh; check that both have the same units and pose",
                fw_cite_landmark(list, far).text, distance);
}

bool fw_check_topology(fw_context *ctx, const fw_input_mesh *input, const fw_input_mesh *base) {
    const fw_mesh *mesh = input->mesh;
    if (mesh->vertex_count != base->mesh->vertex_count)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH,
                       "%s has %zu vertices, but %s has %zu; they must share one topology", input->label,
                       mesh->vertex_count, base->label, base->mesh->vertex_count);
    fw_order_match match = FW_ORDER_SAME;
    if (!fw_compare_vertex_order(ctx, mesh, base->mesh, &match))
        return false;
    if (match == FW_ORDER_OTHER)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH,
                       "%s has as many vertices as %s but in another order, which would scramble the result; export "
                       "both with their vertex order kept, or use transfer, which takes heads of any topology",
                       input->label, base->label);
    if (match == FW_ORDER_SAME_BUT_OTHER_FACES)
        fw_warn(ctx, "connectivity_mismatch", "%s has the vertices of %s but more or fewer faces", input->label,
                base->label);
    return true;
}

bool fw_check_expressions(fw_context *ctx, const fw_expression_list *list, const fw_input_mesh *neutral) {
    if (!fw_check_limit(ctx, list->count, "shapes", FW_MAX_SHAPES, NULL))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const fw_expression *expression = &list->items[i];
        if (expression->input != neutral) {
            if (!fw_check_topology(ctx, expression->input, neutral) || !fw_check_running(ctx))
                return false;
            fw_warn_of_far_expression(ctx, expression->input, neutral->mesh);
        }
        for (size_t j = 0; j < i; j++)
            if (strcmp(expression->name, list->items[j].name) == 0)
                return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "shapes %zu and %zu are both named \"%.80s\"", j, i,
                               expression->name);
    }
    return true;
}

bool fw_check_delta_count(fw_context *ctx, size_t shape_count, const fw_mesh *mesh) {
    return fw_check_limit(ctx, shape_count * mesh->vertex_count, "deltas (shapes times vertices)",
                          DELTAS_PER_VERTEX * ctx->limits.vertices, "max-vertices");
}
