#include "ops/preview.h"

#include "landmarks/points.h"
#include "ops/face.h"
#include "ops/shape_choice.h"
#include "preview/preview.h"

const fw_field FW_PREVIEW_FIELDS[] = {
    {FW_FIELD(fw_preview_request, mesh, MESH), .is_required = true, .example = "head.obj",
     .help = "A head or a whole character, in any pose."},
    {FW_FIELD(fw_preview_request, shapes, NAMES), .high = FW_MAX_PREVIEW_SHAPES, .example = "'*Blink*'",
     .help = "The shapes to show after the neutral, as names or patterns with `*`. By default, all."},
    {FW_FIELD(fw_preview_request, size, INTEGER), .low = FW_MIN_PREVIEW_SIZE, .high = FW_MAX_PREVIEW_SIZE,
     .initial = "256", .example = "512", .help = "The side of each picture, in pixels."},
    {FW_FIELD(fw_preview_request, landmarks, LANDMARKS),
     .example = "'[{\"name\": \"nose_tip\", \"position\": [0, -3, 12]}]'",
     .help = "Places with standard names, for a face that is not found without them."},
    {0},
};

static bool draw(fw_op *op, const fw_input_mesh *input, const fw_landmark_list *given, fw_preview_options options,
                 fw_buffer *out) {
    if (!fw_check_preview(op->ctx, input->mesh, &options) ||
        (!options.face && !fw_op_find_face(op, input, given, &options.face)))
        return false;
    fw_op_stage(op, "draw");
    return fw_preview(op->ctx, input->mesh, &options, out);
}

bool fw_op_preview(fw_op *op, const fw_preview_request *request, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = request->mesh->mesh;
    fw_preview_options options = {mesh->shapes, mesh->shape_count, .size = request->size};
    if (request->shapes.count > 0) {
        fw_shape_choice choice;
        fw_shape *chosen = FW_NEW(op->ctx, &scratch, fw_shape, mesh->shape_count);
        if (!chosen ||
            !fw_choose_shapes(op->ctx, &scratch, "shapes", &request->shapes, mesh->shapes, mesh->shape_count, &choice))
            return false;
        for (size_t i = 0; i < choice.count; i++)
            chosen[i] = mesh->shapes[choice.indices[i]];
        options.shapes = chosen;
        options.shape_count = choice.count;
    }
    fw_note_count(&op->findings, "shape_count", options.shape_count);
    return draw(op, request->mesh, &request->landmarks, options, out);
}

/* The operation may have had the user's help to find the face, and a second search would not. */
static bool recall_face(const fw_findings *findings, fw_face_frame *face) {
    enum {
        RIGHT_EYE_OUTER = 36,
        LEFT_EYE_OUTER = 45,
        MOUTH_RIGHT = 48,
        MOUTH_LEFT = 54
    };
    const fw_finding *used = fw_find_finding(findings, "landmarks");
    if (!used || used->kind != FW_FINDING_PLACES || used->count != FW_LANDMARK_COUNT)
        return false;
    const fw_place *places = used->places;
    fw_vec3 across = fw_sub(places[LEFT_EYE_OUTER].position, places[RIGHT_EYE_OUTER].position);
    fw_vec3 mouth = fw_scale(fw_add(places[MOUTH_LEFT].position, places[MOUTH_RIGHT].position), 0.5);
    face->origin = fw_add_scaled(places[RIGHT_EYE_OUTER].position, across, 0.5);
    face->span = fw_length(across);
    face->left = fw_normalize(across);
    face->forward = fw_normalize(fw_cross(across, fw_sub(face->origin, mouth)));
    face->up = fw_cross(face->forward, face->left);
    return !fw_is_zero(face->forward);
}

bool fw_preview_edit(fw_op *op, const fw_edit *edit, fw_existing existing, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    fw_mesh mesh = *edit->mesh;
    fw_shape *shapes = FW_NEW(op->ctx, &scratch, fw_shape, edit->shape_count);
    if (!shapes)
        return false;

    /* Show what the file has under each name. */
    for (size_t i = 0; i < edit->shape_count; i++) {
        shapes[i] = edit->shapes[i];
        for (size_t s = 0; existing == FW_EXISTING_KEEP && !edit->origins && s < mesh.shape_count; s++)
            if (strcmp(mesh.shapes[s].name, shapes[i].name) == 0)
                shapes[i] = mesh.shapes[s];
    }

    /* Joints and shapes that stayed behind would mislead the search for a face that has moved. */
    if (edit->positions) {
        mesh.positions = (fw_vec3 *)edit->positions;
        mesh.bounds = fw_box_around(mesh.positions, mesh.vertex_count);
        mesh.joint_count = mesh.shape_count = 0;
    }
    fw_face_frame face;
    fw_preview_options options = {shapes, edit->shape_count,
                                  .face = !edit->positions && recall_face(&op->findings, &face) ? &face : NULL};
    return draw(op, &(fw_input_mesh){&mesh, NULL, "mesh"}, &(fw_landmark_list){0}, options, out);
}
