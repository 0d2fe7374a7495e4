#include "service/fields/locations.h"

#include "service/fields/location_file.h"

/* A position that is further from its anchor than this share of the mesh's diagonal is not just rounded. */
#define POSITION_SLACK 1e-3

static bool decode_vertex(fw_context *ctx, const fw_json *value, const fw_mesh *mesh, fw_location *location) {
    uint32_t vertex = 0;
    if (!fw_json_index(ctx, value, mesh->vertex_count, "vertices", &vertex))
        return false;
    *location = fw_anchored_location(mesh->positions, fw_vertex_anchor(vertex));
    return true;
}

static bool decode_triangle(fw_context *ctx, const fw_json *object, const fw_mesh *mesh, fw_location *location) {
    fw_json index = fw_json_member(object, "triangle");
    fw_json barycentric = fw_json_member(object, "barycentric");
    uint32_t triangle = 0;
    fw_anchor anchor = {0};
    if (!fw_json_index(ctx, &index, fw_mesh_triangle_count(mesh), "triangles", &triangle) ||
        !fw_json_numbers(ctx, &barycentric, 3, anchor.weights))
        return false;
    double *weights = anchor.weights;
    double sum = weights[0] + weights[1] + weights[2];
    if (fabs(sum - 1) > 0.02 || fw_min(weights[0], fw_min(weights[1], weights[2])) < -0.02)
        return fw_json_expected(ctx, &barycentric, "three numbers from 0 to 1 that add up to 1");
    for (size_t k = 0; k < 3; k++)
        weights[k] /= sum;
    fw_mesh_triangle(mesh, triangle, anchor.vertices);
    *location = fw_anchored_location(mesh->positions, anchor);
    return true;
}

static bool decode_goal(fw_context *ctx, const fw_json *object, fw_label *label) {
    fw_json target = fw_json_member(object, "target");
    fw_json displacement = fw_json_member(object, "displacement");
    if (target.node && displacement.node)
        return fw_json_expected(ctx, object, "given a target or a displacement, not both");
    if (!target.node && !displacement.node)
        return true;
    label->goal_kind = target.node ? FW_GOAL_TARGET : FW_GOAL_DISPLACEMENT;
    return fw_json_point(ctx, target.node ? &target : &displacement, &label->goal);
}

/* `landmarks` writes a position beside each anchor. The anchor counts, since it also tells closed lips apart. */
static bool check_position(fw_context *ctx, const fw_json *position, const fw_mesh *mesh, const fw_location *location) {
    fw_vec3 stated = location->position;
    if (position->node && !fw_json_point(ctx, position, &stated))
        return false;
    if (fw_distance(stated, location->position) > POSITION_SLACK * fw_box_diagonal(mesh->bounds))
        fw_warn(ctx, "ambiguous_landmarks",
                "%s has positions that are not where their vertices or triangles are, and those count; if the list is "
                "another mesh's, leave out whichever does not hold for this one",
                fw_json_path_of(position->parent->parent).text);
    return true;
}

static bool decode_object(fw_context *ctx, const fw_json *object, const fw_list_rules *rules, fw_location *location,
                          fw_label *label) {
    const char *const *keys = rules->allows_goals ? FW_WORDS("vertex", "position", "triangle", "barycentric", "name",
                                                             "target", "displacement")
                              : rules->mesh       ? FW_WORDS("vertex", "position", "triangle", "barycentric", "name")
                                                  : FW_WORDS("position", "name");
    if (!fw_json_check_object(ctx, object, keys) || !fw_json_get_string(ctx, object, "name", &label->name) ||
        !decode_goal(ctx, object, label))
        return false;
    fw_json vertex = fw_json_member(object, "vertex");
    fw_json position = fw_json_member(object, "position");
    bool on_triangle = fw_json_member(object, "triangle").node || fw_json_member(object, "barycentric").node;
    if (vertex.node ? on_triangle : !position.node && !on_triangle)
        return fw_json_expected(ctx, object, "given exactly one of vertex and triangle, or else a position");
    if (!(vertex.node || on_triangle) || !rules->mesh)
        return fw_json_point(ctx, &position, &location->position);
    return (on_triangle ? decode_triangle(ctx, object, rules->mesh, location)
                        : decode_vertex(ctx, &vertex, rules->mesh, location)) &&
           check_position(ctx, &position, rules->mesh, location);
}

static bool decode_location(fw_context *ctx, const fw_json *value, const fw_list_rules *rules, fw_location *location,
                            fw_label *label) {
    if (cJSON_IsObject(value->node))
        return decode_object(ctx, value, rules, location, label);
    if (cJSON_IsArray(value->node) || !rules->mesh)
        return fw_json_point(ctx, value, &location->position);
    if (cJSON_IsNumber(value->node))
        return decode_vertex(ctx, value, rules->mesh, location);
    return fw_json_expected(ctx, value, "a location: a vertex index, [x, y, z] or an object");
}

bool fw_decode_locations(fw_call *call, const fw_json *value, const fw_list_rules *rules, fw_location_list *list) {
    fw_context *ctx = call->ctx;
    fw_json array = *value;
    *list = (fw_location_list){.path = fw_json_path_of(value)};
    if (!fw_decode_location_file(call, &array, rules, list))
        return false;
    if (list->count > 0)
        return fw_drop_unplaced(call, list);
    size_t count = fw_json_length(&array);
    if (count == 0)
        return fw_json_expected(ctx, &array, "a list of one or more locations");
    if (!fw_check_limit(ctx, count, list->path.text, rules->limit ? rules->limit : ctx->limits.landmarks,
                        rules->limit ? NULL : "max-landmarks") ||
        !fw_allocate_locations(call, count, list))
        return false;
    FW_JSON_EACH (item, &array)
        if (!decode_location(ctx, &item, rules, &list->locations[item.index], &list->labels[item.index]))
            return false;
    return true;
}
