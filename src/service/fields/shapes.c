#include "service/fields/shapes.h"

#include "ops/shape_choice.h"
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

/* Such as {"shape": "eye*"}. It stands for every shape that fits, each under its own name. */
static bool is_pattern(const fw_json *object) {
    const char *shape = cJSON_GetStringValue(fw_json_member(object, "shape").node);
    return shape && strpbrk(shape, "*,") && !fw_json_member(object, "name").node;
}

static bool add_fitting(fw_call *call, const fw_json *object, const fw_input_mesh *neutral, fw_buffer *items) {
    FW_SCOPED_ARENA(scratch);
    fw_json mesh = fw_json_member(object, "mesh");
    fw_json shape = fw_json_member(object, "shape");
    const char *pattern = shape.node->valuestring;
    const fw_input_mesh *input = mesh.node ? fw_decode_mesh(call, &mesh) : neutral;
    fw_shape_choice choice;
    if (!input || !fw_choose_shapes(call->ctx, &scratch, fw_json_path_of(&shape).text, &(fw_names){1, &pattern},
                                    input->mesh->shapes, input->mesh->shape_count, &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++) {
        const fw_shape *own = &input->mesh->shapes[choice.indices[i]];
        fw_buffer_append(items, &(fw_expression){own->name, input, own}, sizeof(fw_expression));
    }
    return true;
}

static bool add_item(fw_call *call, const fw_json *object, const fw_input_mesh *neutral, fw_buffer *items) {
    if (!fw_json_check_object(call->ctx, object, FW_WORDS("name", "mesh", "shape")))
        return false;
    if (is_pattern(object))
        return add_fitting(call, object, neutral, items);
    fw_expression item;
    if (!fw_decode_expression(call, object, neutral, &item) || !name_expression(call, object, &item))
        return false;
    fw_buffer_append(items, &item, sizeof item);
    return true;
}

bool fw_decode_expressions(fw_call *call, const fw_json *value, const fw_input_mesh *neutral,
                           fw_expression_list *list) {
    fw_context *ctx = call->ctx;
    FW_SCOPED_BUFFER(items, ctx);
    fw_json array = *value;
    if (!fw_resolve_json(call, &array))
        return false;
    list->count = fw_json_length(&array);
    if (list->count == 0)
        return fw_json_expected(ctx, &array, "one or more {name, mesh}");
    if (!fw_check_limit(ctx, list->count, "shapes", FW_MAX_SHAPES, NULL))
        return false;

    FW_JSON_EACH (item, &array) {
        if (!add_item(call, &item, neutral, &items) || !fw_check_running(ctx))
            return false;
        list->count = items.size / sizeof(fw_expression);
        if (!fw_check_limit(ctx, list->count, "shapes", FW_MAX_SHAPES, NULL))
            return false;
    }
    list->items = fw_buffer_keep(ctx, &items, call->arena);
    return list->items;
}
