#include "library/request.h"

#include <assert.h>

#include "base/text.h"
#include "library/arguments.h"

bool fw_take_model(fw_library_call *call, const fw_model *model, const char *name, const fw_input_mesh **member) {
    fw_context *ctx = call->op.ctx;
    fw_input_mesh *input = fw_argument_given(ctx, model, name) ? FW_NEW(ctx, &call->held, fw_input_mesh, 1) : NULL;
    if (input)
        *input = (fw_input_mesh){model->mesh, NULL, name};
    *member = input;
    return input;
}

bool fw_take_places(fw_library_call *call, const fw_model_places *places, const char *name, const fw_mesh *mesh,
                    fw_landmark_list *list) {
    fw_context *ctx = call->op.ctx;
    size_t count = places->count;
    if (places->vertices && places->points)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s has both vertices and points", name);
    if (!fw_argument_count(ctx, count, name, ctx->limits.landmarks) ||
        !(places->vertices ? fw_argument_vertices(ctx, places->vertices, count, name, mesh->vertex_count)
                           : fw_argument_points(ctx, places->points, count, name)))
        return false;

    fw_location *locations = FW_NEW(ctx, &call->held, fw_location, count);
    for (size_t i = 0; locations && i < count; i++)
        locations[i] = places->vertices ? fw_anchored_location(mesh->positions, fw_vertex_anchor(places->vertices[i]))
                                        : (fw_location){.position = ((const fw_vec3 *)places->points)[i]};
    *list = (fw_landmark_list){.field = name, .count = count, .locations = locations, .names = places->names};
    return locations;
}

static bool take_shape(fw_library_call *call, const fw_model_shape *given, const fw_mesh *mesh, fw_shape *shape) {
    fw_context *ctx = call->op.ctx;
    if (!fw_argument_given(ctx, given->name, "name"))
        return false;
    if (!given->deltas) {
        const fw_shape *own = fw_mesh_find_shape(ctx, mesh, given->name);
        *shape = own ? *own : (fw_shape){0};
        return own;
    }
    if (!given->name[0] || strlen(given->name) > FW_MAX_SHAPE_NAME)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "name must have 1 to %d bytes", FW_MAX_SHAPE_NAME);
    const char *name = fw_copy_name(ctx, &call->held, fw_bytes_of(given->name));
    return name && fw_argument_points(ctx, given->deltas, mesh->vertex_count, "deltas") &&
           fw_shape_from_deltas(ctx, &call->held, name, (const fw_vec3 *)given->deltas, mesh->vertex_count, shape);
}

static bool check_name_is_new(fw_context *ctx, const fw_shape *shapes, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(shapes[i].name, shapes[index].name) == 0)
            return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "shapes[%zu] is named \"%.80s\" too", i, shapes[i].name);
    return true;
}

const fw_shape *fw_take_shapes(fw_library_call *call, const fw_model_shape *shapes, size_t count, const fw_mesh *mesh) {
    fw_context *ctx = call->op.ctx;
    if (!fw_check_limit(ctx, count, "shapes", FW_MAX_SHAPES, NULL) ||
        (count > 0 && !fw_argument_given(ctx, shapes, "shapes")))
        return NULL;
    fw_shape *taken = FW_NEW(ctx, &call->held, fw_shape, count);
    for (size_t i = 0; taken && i < count; i++) {
        if (!take_shape(call, &shapes[i], mesh, &taken[i]) || !check_name_is_new(ctx, taken, i)) {
            fw_prefix_error(ctx, "shapes[%zu]", i);
            return NULL;
        }
    }
    return taken;
}

bool fw_take_expressions(fw_library_call *call, const fw_model_shape *shapes, size_t count, const fw_input_mesh *input,
                         fw_expression_list *list) {
    const fw_shape *taken = fw_take_shapes(call, shapes, count, input->mesh);
    fw_expression *items = taken ? FW_NEW(call->op.ctx, &call->held, fw_expression, count) : NULL;
    for (size_t i = 0; items && i < count; i++)
        items[i] = (fw_expression){taken[i].name, input, &taken[i]};
    *list = (fw_expression_list){count, items};
    return items;
}

static bool take_number(fw_context *ctx, const fw_field *field, double value, void *request) {
    void *member = fw_field_member(field, request);
    if (value == 0 && field->low > 0)
        return true;
    if (!fw_argument_number(ctx, value, field->name, field->low, field->high))
        return false;
    if (field->kind == FW_FIELD_INTEGER)
        *(size_t *)member = (size_t)value;
    else
        *(double *)member = value;
    return true;
}

static bool take_word(fw_context *ctx, const fw_field *field, const char *word, void *request) {
    if (!word)
        return true;
    if (field->kind == FW_FIELD_TEXT)
        return fw_set_text(ctx, field, request, word);
    int choice = 0;
    if (!fw_argument_choice(ctx, word, field->name, fw_field_choices(field).words, &choice)) {
        if (field->kind == FW_FIELD_FORMAT)
            ctx->error.code = FW_ERROR_UNKNOWN_FORMAT;
        return false;
    }
    fw_set_choice(field, request, (size_t)choice);
    return true;
}

static bool take_names(fw_context *ctx, const fw_field *field, const char *const *items, fw_names *names) {
    *names = (fw_names){0, items};
    while (items && items[names->count])
        names->count++;
    return fw_check_limit(ctx, names->count, "names", (size_t)field->high, NULL) ||
           fw_fail_within(ctx, "%s", field->name);
}

static bool take_pairs(fw_library_call *call, const fw_field *field, const char *const *names, fw_name_pairs *pairs) {
    fw_context *ctx = call->op.ctx;
    size_t count = 0;
    while (names && names[count])
        count++;
    count = fw_divide_up(count, 2);
    if (!fw_check_limit(ctx, count, "pairs of names", (size_t)field->high, NULL))
        return fw_fail_within(ctx, "%s", field->name);
    fw_name_pair *items = FW_NEW(ctx, &call->held, fw_name_pair, count);
    for (size_t i = 0; names && items && i < count; i++)
        items[i] = (fw_name_pair){names[2 * i], names[2 * i + 1]};
    *pairs = (fw_name_pairs){count, items};
    return items;
}

static bool take_member(fw_library_call *call, const fw_field *rows, const fw_field *field, const void *given,
                        void *request) {
    fw_context *ctx = call->op.ctx;
    void *member = fw_field_member(field, request);
    switch (field->kind) {
    case FW_FIELD_NUMBER:
        return take_number(ctx, field, *(const double *)given, request);
    case FW_FIELD_INTEGER:
        return take_number(ctx, field, (double)*(const size_t *)given, request);
    case FW_FIELD_NAMES:
        return take_names(ctx, field, *(const char *const *const *)given, member);
    case FW_FIELD_PAIRS:
        return take_pairs(call, field, *(const char *const *const *)given, member);
    case FW_FIELD_LANDMARKS:
        return ((const fw_model_places *)given)->count == 0 ||
               fw_take_places(call, given, field->name, fw_field_mesh(rows, field, request)->mesh, member);
    case FW_FIELD_WEIGHTS:
        ((fw_weights *)member)->values = *(const double *const *)given;
        return fw_argument_weights(ctx, *(const double *const *)given,
                                   fw_field_mesh(rows, field, request)->mesh->vertex_count);
    default:
        assert(field->kind == FW_FIELD_CHOICE || field->kind == FW_FIELD_FORMAT || field->kind == FW_FIELD_TEXT);
        return take_word(ctx, field, *(const char *const *)given, request);
    }
}

bool fw_take_options(fw_library_call *call, const fw_field *table, void *request, const void *options,
                     const fw_member *members) {
    fw_field_list list;
    fw_list_fields(table, &list);
    fw_set_defaults(list.rows, request);
    for (const fw_member *member = members; member->name; member++) {
        const fw_field *field = fw_find_field(list.rows, member->name);
        assert(field);
        if (!take_member(call, list.rows, field, (const char *)options + member->offset, request))
            return false;
    }
    return true;
}
