#include "service/fields/shapes.h"

#include "service/fields/mesh.h"
#include "service/parts.h"

bool fw_decode_expression(fw_call *call, const fw_json *object, const fw_input_mesh *neutral,
                          fw_expression *expression) {
    fw_context *ctx = call->ctx;
    fw_json mesh = fw_json_member(object, "mesh");
    const char *shape = NULL;
    if (!fw_json_get_string(ctx, object, "shape", &shape))
        return false;
    if (!mesh.node && !shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s needs a mesh or a shape", fw_json_path_of(object).text);

    *expression = (fw_expression){.input = mesh.node ? fw_decode_mesh(call, &mesh) : neutral};
    if (!expression->input || !shape)
        return expression->input;
    expression->shape = fw_mesh_find_shape(ctx, expression->input->mesh, shape);
    return expression->shape || fw_fail_within(ctx, "%s.shape", fw_json_path_of(object).text);
}

/* Without a name of its own, an expression is called after its shape, or else after its file. */
static bool name_expression(fw_call *call, const fw_json *object, fw_expression *self) {
    fw_json mesh = fw_json_member(object, "mesh");
    fw_json name = fw_json_member(object, "name");
    self->name = self->shape ? self->shape->name : NULL;
    if (!fw_json_get_string(call->ctx, object, "name", &self->name) ||
        (!self->name && !fw_referenced_file_stem(call, &mesh, &self->name)))
        return false;
    return (self->name && self->name[0] && strlen(self->name) <= FW_MAX_SHAPE_NAME) ||
           fw_json_expected(call->ctx, &name, "a name of 1 to 255 bytes");
}

bool fw_decode_expressions(fw_call *call, const fw_json *value, const fw_input_mesh *neutral,
                           fw_expression_list *list) {
    fw_context *ctx = call->ctx;
    fw_json array = *value;
    if (!fw_resolve_json(call, &array))
        return false;
    size_t count = fw_json_length(&array);
    if (count == 0)
        return fw_json_expected(ctx, &array, "one or more {name, mesh}");
    fw_expression *items = fw_check_limit(ctx, count, "shapes", FW_MAX_SHAPES, NULL)
                               ? FW_NEW(ctx, call->arena, fw_expression, count)
                               : NULL;
    if (!items)
        return false;

    *list = (fw_expression_list){count, items};
    FW_JSON_EACH (item, &array)
        if (!fw_json_check_object(ctx, &item, FW_WORDS("name", "mesh", "shape")) ||
            !fw_decode_expression(call, &item, neutral, &items[item.index]) ||
            !name_expression(call, &item, &items[item.index]) || !fw_check_running(ctx))
            return false;
    return true;
}
