#include "ops/inputs.h"

#include <stdio.h>

fw_citation fw_cite_item(const char *field, size_t index, const char *name) {
    fw_citation citation;
    snprintf(citation.text, sizeof citation.text, "%.80s[%zu]%s%.48s%s", field, index, name ? " (" : "",
             name ? name : "", name ? ")" : "");
    return citation;
}

fw_citation fw_cite_landmark(const fw_landmark_list *list, size_t item) {
    return fw_cite_item(list->field, list->numbers ? list->numbers[item] : item,
                        list->names ? list->names[item] : NULL);
}

fw_vec3 *fw_landmark_positions(fw_context *ctx, fw_arena *arena, const fw_landmark_list *list) {
    fw_vec3 *positions = FW_NEW_UNSET(ctx, arena, fw_vec3, list->count);
    for (size_t i = 0; positions && i < list->count; i++)
        positions[i] = list->locations[i].position;
    return positions;
}

void fw_expression_deltas(const fw_expression *expression, const fw_mesh *neutral, fw_vec3 *deltas) {
    for (size_t v = 0; v < neutral->vertex_count; v++)
        deltas[v] = fw_sub(expression->input->mesh->positions[v], neutral->positions[v]);
    if (expression->shape)
        fw_shape_add_to(expression->shape, deltas);
}

bool fw_own_expressions(fw_context *ctx, fw_arena *arena, const fw_input_mesh *input, fw_expression_list *list) {
    const fw_mesh *mesh = input->mesh;
    fw_expression *items = FW_NEW(ctx, arena, fw_expression, mesh->shape_count);
    for (size_t i = 0; items && i < mesh->shape_count; i++)
        items[i] = (fw_expression){mesh->shapes[i].name, input, &mesh->shapes[i]};
    *list = (fw_expression_list){mesh->shape_count, items};
    return items;
}
