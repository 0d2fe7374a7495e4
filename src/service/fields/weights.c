#include "service/fields/weights.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/lists/weight_table.h"
#include "ops/checks.h"
#include "ops/weights.h"
#include "service/fields/locations.h"
#include "service/fields/names.h"
#include "service/parts.h"

#define MAX_PUFFS ((size_t)500000)
#define MAX_GROUPS ((size_t)1000)

static const char *const FORM_KEYS[] = {"indices", "group", "half", "strokes", NULL};

static bool decode_weight(fw_context *ctx, const fw_json *value, double *weight) {
    return fw_json_number(ctx, value, -FW_MAX_COORDINATE, FW_MAX_COORDINATE, weight);
}

static bool decode_dense(fw_context *ctx, const fw_json *array, size_t count, double *values) {
    if (cJSON_IsObject(array->node->child))
        return fw_json_expected(ctx, array, "one number a vertex, or an object such as {\"strokes\": [...]}");
    if (fw_json_length(array) != count)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu numbers, but the mesh has %zu vertices",
                       fw_json_path_of(array).text, fw_json_length(array), count);
    return fw_json_numbers(ctx, array, count, values);
}

static bool decode_sparse(fw_context *ctx, const fw_json *object, size_t count, double *values) {
    fw_json indices = fw_json_member(object, "indices");
    fw_json listed = fw_json_member(object, "values");
    double otherwise = 0;
    if (!fw_json_check_object(ctx, object, FW_WORDS("indices", "values", "default")) ||
        !fw_json_get_number(ctx, object, "default", -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &otherwise))
        return false;
    if (!cJSON_IsArray(indices.node))
        return fw_json_expected(ctx, &indices, "an array of vertex indices");
    if (!cJSON_IsArray(listed.node) || fw_json_length(&listed) != fw_json_length(&indices))
        return fw_json_expected(ctx, &listed, "an array with one number for each of indices");
    for (size_t v = 0; v < count; v++)
        values[v] = NAN;
    fw_json value = {listed.node->child, &listed, NULL, 0};
    FW_JSON_EACH (index, &indices) {
        uint32_t vertex = 0;
        double weight = 0;
        if (!fw_json_index(ctx, &index, count, "vertices", &vertex) || !decode_weight(ctx, &value, &weight))
            return false;
        if (!isnan(values[vertex]) && values[vertex] != weight)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s gives vertex %u a second, different weight",
                           fw_json_path_of(&index).text, vertex);
        values[vertex] = weight;
        value = (fw_json){value.node->next, &listed, NULL, value.index + 1};
    }
    for (size_t v = 0; v < count; v++)
        values[v] = isnan(values[v]) ? otherwise : values[v];
    return true;
}

static bool decode_group(fw_call *call, const fw_json *object, const fw_mesh *mesh, double *values) {
    fw_json group = fw_json_member(object, "group");
    fw_names names;
    if (!fw_json_check_object(call->ctx, object, FW_WORDS("group")) ||
        !fw_decode_plain_names(call, &group, MAX_GROUPS, &names))
        return false;
    if (names.count == 0)
        return fw_json_expected(call->ctx, &group, "a name or an array of one or more names");
    return fw_weigh_groups(call->ctx, mesh, &names, values) ||
           fw_fail_within(call->ctx, "%s", fw_json_path_of(&group).text);
}

static bool decode_half(fw_context *ctx, const fw_json *object, const fw_mesh *mesh, double *values) {
    int half = 0;
    double width = 0;
    if (!fw_json_check_object(ctx, object, FW_WORDS("half", "width")) ||
        !fw_json_get_choice(ctx, object, "half", FW_WORDS("+x", "-x", "+y", "-y", "+z", "-z"), &half) ||
        !fw_json_get_number(ctx, object, "width", 0, FW_MAX_COORDINATE, &width))
        return false;
    fw_weigh_half(mesh, (size_t)half / 2, half % 2 ? -1 : 1, width, values);
    return true;
}

static bool decode_mirror(fw_context *ctx, const fw_json *stroke, fw_mirror *mirror) {
    fw_json plane = fw_json_member(stroke, "mirror");
    if (!cJSON_IsObject(plane.node)) {
        int axis = -1;
        if (!fw_json_get_choice(ctx, stroke, "mirror", FW_WORDS("x", "y", "z"), &axis))
            return false;
        mirror->normal = fw_vec(axis == 0, axis == 1, axis == 2);
        return true;
    }

    fw_json origin = fw_json_member(&plane, "origin"), normal = fw_json_member(&plane, "normal");
    if (!fw_json_check_object(ctx, &plane, FW_WORDS("origin", "normal")) ||
        !fw_json_point(ctx, &origin, &mirror->origin) || !fw_json_point(ctx, &normal, &mirror->normal))
        return false;
    double length = fw_length(mirror->normal);
    if (length < 1 / FW_MAX_COORDINATE)
        return fw_json_expected(ctx, &normal, "a direction");
    mirror->normal = fw_scale(mirror->normal, 1 / length);
    return true;
}

static bool decode_stroke(fw_call *call, const fw_json *object, const fw_mesh *mesh, fw_stroke *stroke) {
    fw_context *ctx = call->ctx;
    fw_json points = fw_json_member(object, "points");
    fw_json radius = fw_json_member(object, "radius");
    fw_location_list list;
    int mode = FW_SPRAY_ADD;
    *stroke = (fw_stroke){.flow = FW_DEFAULT_FLOW};
    if (!fw_json_check_object(ctx, object, FW_WORDS("points", "radius", "flow", "mode", "mirror", "ceiling")) ||
        !fw_json_number(ctx, &radius, 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE, &stroke->radius) ||
        !fw_json_get_number(ctx, object, "flow", -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &stroke->flow) ||
        !fw_json_get_choice(ctx, object, "mode", FW_WORDS("add", "erase", "smooth"), &mode) ||
        !fw_json_get_number(ctx, object, "ceiling", 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE, &stroke->ceiling) ||
        !decode_mirror(ctx, object, &stroke->mirror) ||
        !fw_decode_locations(call, &points, &(fw_list_rules){.mesh = mesh, .limit = MAX_PUFFS}, &list))
        return false;
    stroke->mode = (fw_spray_mode)mode;
    stroke->points = list.locations;
    stroke->point_count = list.count;
    /* Other units or another pose show in the first point, and testing each would cost a pass over the mesh. */
    list.count = 1;
    fw_landmark_list first = {0};
    if (object->index == 0 && !fw_as_landmarks(call, &list, &first))
        return false;
    fw_warn_of_far_landmarks(ctx, &first, mesh);
    return true;
}

static bool decode_strokes(fw_call *call, const fw_json *object, const fw_mesh *base, const fw_input_mesh *canvas,
                           double *values) {
    fw_context *ctx = call->ctx;
    fw_json array = fw_json_member(object, "strokes");
    if (!fw_json_check_object(ctx, object, FW_WORDS("strokes")) ||
        !(cJSON_IsArray(array.node) || fw_json_expected(ctx, &array, "an array of strokes")))
        return false;
    size_t count = fw_json_length(&array);
    size_t puffs = 0;
    fw_stroke *strokes = FW_NEW(ctx, call->arena, fw_stroke, count);
    if (!strokes)
        return false;
    FW_JSON_EACH (item, &array) {
        if (!decode_stroke(call, &item, canvas->mesh, &strokes[item.index]))
            return false;
        puffs += strokes[item.index].point_count;
        if (!fw_check_limit(ctx, puffs, "points of strokes", MAX_PUFFS, NULL))
            return false;
    }
    return fw_op_spray(&call->op, canvas, base, strokes, count, values);
}

static bool decode_table(fw_context *ctx, fw_arena *arena, const fw_part *part, size_t count, fw_weights *weights) {
    /* A lone number is the same weight everywhere, in whichever part it comes. */
    fw_text_peek room;
    if (fw_parse_whole_double(fw_part_text(part, &room), &weights->uniform) &&
        fabs(weights->uniform) <= FW_MAX_COORDINATE)
        return true;
    double *values = FW_NEW_UNSET(ctx, arena, double, count);
    weights->values = values;
    return values &&
           (fw_read_weight_table(ctx, part->content, count, values) || fw_fail_within(ctx, "part %s", part->name));
}

static bool check_one_form(fw_context *ctx, const fw_json *object) {
    const char *found = NULL;
    for (const char *const *key = FORM_KEYS; *key; key++) {
        if (!fw_json_member(object, *key).node)
            continue;
        if (found)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s has both %s and %s, but takes one form at a time",
                           fw_json_path_of(object).text, found, *key);
        found = *key;
    }
    return true;
}

bool fw_decode_weights(fw_call *call, fw_arena *arena, const fw_json *value, const fw_mesh *base,
                       const fw_input_mesh *canvas, fw_weights *weights) {
    fw_context *ctx = call->ctx;
    fw_json form = *value;
    *weights = (fw_weights){.uniform = 1};
    if (fw_is_part_reference(value)) {
        const fw_part *part = fw_referenced_part(call, value);
        if (!part || !fw_json_is_container(part->content))
            return part && decode_table(ctx, arena, part, base->vertex_count, weights);
    }
    if (!fw_resolve_json(call, &form))
        return false;
    /* The reply of /v1/weights can be sent back as it is. */
    fw_json inner = fw_json_member(&form, "weights");
    if (inner.node && !fw_json_check_object(ctx, &form, FW_WORDS("weights", "warnings")))
        return false;
    form.node = inner.node ? inner.node : form.node;
    if (!form.node || cJSON_IsNumber(form.node))
        return !form.node || decode_weight(ctx, &form, &weights->uniform);

    double *values = FW_NEW_UNSET(ctx, arena, double, base->vertex_count);
    weights->values = values;
    if (!values)
        return false;
    if (cJSON_IsArray(form.node))
        return decode_dense(ctx, &form, base->vertex_count, values);
    if (!check_one_form(ctx, &form))
        return false;
    if (fw_json_member(&form, "strokes").node)
        return decode_strokes(call, &form, base, canvas, values);
    if (fw_json_member(&form, "group").node)
        return decode_group(call, &form, base, values);
    if (fw_json_member(&form, "half").node)
        return decode_half(ctx, &form, base, values);
    if (fw_json_member(&form, "indices").node || fw_json_member(&form, "values").node)
        return decode_sparse(ctx, &form, base->vertex_count, values);
    if (cJSON_IsObject(form.node) && !fw_json_check_object(ctx, &form, FORM_KEYS))
        return false;
    return fw_json_expected(ctx, &form,
                            "a number, one number a vertex, or an object with indices, group, half or strokes");
}
