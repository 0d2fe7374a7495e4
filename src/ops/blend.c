#include "ops/blend.h"

#include "ops/checks.h"

const fw_field FW_BLEND_FIELDS[] = {
    {FW_FIELD(fw_blend_request, mesh, MESH), .is_required = true, .example = "head.obj", .help = "The neutral head."},
    {"sources", FW_FIELD_MESH_LIST, .is_required = true, .schema = "Sources",
     .example = "smile.obj --sources '{\"mesh\": \"@blink.obj\", \"strength\": 0.5}'",
     .help = "The expressions to mix in, each with a `mesh` or a `shape`, and perhaps `neutral`, `strength` and "
             "`weights`."},
    {FW_FIELD(fw_blend_request, combine, CHOICE), .choices = FW_COMBINE_NAMES, .initial = "average", .example = "add",
     .help = "`add` sums the motions. `average` divides the sum by the number of sources that move the vertex."},
    {FW_FIELD(fw_blend_request, fade, NUMBER), .high = 1, .initial = "0.25", .example = "0",
     .help = "In `average`, a source that moves a vertex less than this share of the largest motion there counts as "
             "less than one, along a smoothstep. At 0 any motion counts as one, rounding noise included."},
    {"extras", FW_FIELD_DATA, .schema = "Extras", .example = "'{\"author\": \"me\"}'",
     .help = "Ignored. A saved request can keep a program's own notes here, as the studio's do."},
    {FW_GROUP(fw_blend_request, output, FW_MOTION_OUTPUT_FIELDS)},
    {0},
};

const fw_input_mesh *fw_pose_source(fw_context *ctx, fw_arena *arena, const fw_input_mesh *mesh,
                                    const fw_blend_input *source) {
    const fw_input_mesh *input = source->expression.input;
    if ((input->mesh != mesh->mesh && !fw_check_topology(ctx, input, mesh)) ||
        (source->neutral->mesh != mesh->mesh && !fw_check_topology(ctx, source->neutral, mesh)))
        return NULL;
    fw_warn_of_far_expression(ctx, input, source->neutral->mesh);
    const fw_mesh *own = input->mesh;
    if (!source->expression.shape && own->face_count > 0)
        return input;

    /* Apply the shape. A source that is only points borrows the faces of the mesh. */
    fw_input_mesh *posed_input = FW_NEW(ctx, arena, fw_input_mesh, 1);
    fw_mesh *posed = FW_NEW(ctx, arena, fw_mesh, 1);
    fw_vec3 *positions = FW_NEW_UNSET(ctx, arena, fw_vec3, own->vertex_count);
    if (!posed_input || !posed || !positions)
        return NULL;
    *posed = own->face_count > 0 ? *own : *mesh->mesh;
    posed->positions = memcpy(positions, own->positions, own->vertex_count * sizeof *positions);
    if (source->expression.shape)
        fw_shape_add_to(source->expression.shape, positions);
    *posed_input = (fw_input_mesh){posed, NULL, input->label};
    return posed_input;
}

bool fw_op_source_motion(fw_op *op, const fw_blend_input *source, const fw_input_mesh *posed, const fw_weights *weights,
                         fw_shape *motion) {
    return fw_source_motion(op->ctx, op->arena, posed->mesh->positions, source->neutral->mesh->positions,
                            source->strength * fw_common_weight(weights), weights->values, posed->mesh->vertex_count,
                            motion) &&
           fw_check_running(op->ctx);
}

bool fw_op_blend(fw_op *op, const fw_blend_request *request, fw_edit *edit) {
    fw_op_stage(op, "blend");
    const fw_mesh *mesh = request->mesh->mesh;
    fw_vec3 *motions = FW_NEW_UNSET(op->ctx, op->arena, fw_vec3, mesh->vertex_count);
    if (!motions || !fw_blend_sources(op->ctx, request->motions, request->source_count, request->combine, request->fade,
                                      mesh->vertex_count, motions))
        return false;
    fw_as_setting(fw_note_text(&op->findings, "combine", FW_COMBINE_NAMES[request->combine]));
    fw_as_setting(fw_note_number(&op->findings, "fade", request->fade));
    if (!fw_edit_from_motions(op, mesh, motions, request->output.as_shape, edit))
        return false;

    /* Shapes add up, so baking one must leave the offsets of the others. */
    edit->own_shapes = mesh->shapes;
    return true;
}
