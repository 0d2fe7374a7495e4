#include "service/shapes_field.h"

#include "service/far_motion.h"
#include "service/output.h"
#include "service/parts.h"
#include "service/topology.h"

#define MAX_SHAPES ((size_t)1000)

static bool decode_expression(fw_call *call, const fw_json *object, const fw_mesh *source, fw_expression *self) {
    fw_context *ctx = call->ctx;
    fw_json mesh = fw_json_member(object, "mesh");
    const char *shape = NULL;
    if (!fw_json_check_object(ctx, object, FW_WORDS("name", "mesh", "shape")) ||
        !fw_json_get_string(ctx, object, "shape", &shape) || !fw_json_get_string(ctx, object, "name", &self->name))
        return false;
    if (!mesh.node && !shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s needs a mesh or a shape", fw_json_path_of(object).text);
    const fw_input_mesh *input = mesh.node ? fw_decode_matching_mesh(call, &mesh, source, "source") : NULL;
    if (mesh.node && !input)
        return false;
    self->mesh = input ? input->mesh : source;
    if (input)
        fw_warn_of_far_expression(ctx, fw_cite_mesh(call, &mesh).text, self->mesh, source);
    self->shape = shape ? fw_mesh_find_shape(ctx, self->mesh, shape) : NULL;
    if (shape && !self->shape)
        return fw_fail_within(ctx, "%s.shape", fw_json_path_of(object).text);
    self->name = self->name ? self->name : shape;
    if (!self->name && !fw_referenced_file_stem(call, &mesh, &self->name))
        return false;
    fw_json name = fw_json_member(object, "name");
    return (self->name && self->name[0] && strlen(self->name) <= FW_MAX_SHAPE_NAME) ||
           fw_json_expected(ctx, &name, "a name of 1 to 255 bytes");
}

static bool check_names_differ(fw_context *ctx, const fw_expression *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(list[i].name, list[j].name) == 0)
                return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "shapes %zu and %zu are both named \"%.80s\"", j, i,
                               list[i].name);
    return true;
}

const fw_expression *fw_decode_expressions(fw_call *call, const fw_json *value, const fw_mesh *source, size_t *count) {
    fw_context *ctx = call->ctx;
    fw_json array = *value;
    if (!fw_resolve_json(call, &array))
        return NULL;
    *count = array.node ? fw_json_length(&array) : source->shape_count;
    if (!(*count > 0 || fw_json_expected(ctx, &array, "one or more {name, mesh}, unless source has morph targets")) ||
        !fw_check_limit(ctx, *count, "shapes", MAX_SHAPES, NULL))
        return NULL;
    fw_expression *list = FW_NEW(ctx, call->arena, fw_expression, *count);
    if (!list)
        return NULL;
    for (size_t i = 0; !array.node && i < *count; i++)
        list[i] = (fw_expression){source->shapes[i].name, source, &source->shapes[i]};
    FW_JSON_EACH (item, &array)
        if (!decode_expression(call, &item, source, &list[item.index]) || !fw_check_running(ctx))
            return NULL;
    return check_names_differ(ctx, list, *count) ? list : NULL;
}

void fw_expression_deltas(const fw_expression *expression, const fw_mesh *source, fw_vec3 *deltas) {
    for (size_t v = 0; v < source->vertex_count; v++)
        deltas[v] = fw_sub(expression->mesh->positions[v], source->positions[v]);
    if (expression->shape)
        fw_shape_add_to(expression->shape, deltas);
}
