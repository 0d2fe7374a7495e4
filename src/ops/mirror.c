#include "ops/mirror.h"

#include "ops/face.h"
#include "ops/pairing.h"
#include "ops/transfer.h"

/* A face is about this many eye spans wide. */
#define SPANS_ACROSS 1.7
/* In eye spans: where the sides differ by more, the nearest point is no longer the same place on a lid or lip. */
#define MOST_ASYMMETRY 0.005
/* Likewise, beyond which a mesh with no face is taken to have some other plane of symmetry, or none. */
#define NO_SYMMETRY 0.05

const fw_face_frame *fw_mirror_frame(fw_mirror *mirror) {
    if (mirror->frame.span > 0)
        return &mirror->frame;
    if (!fw_op_find_face(mirror->op, mirror->input, mirror->landmarks, &mirror->face))
        return NULL;
    fw_box box = mirror->input->mesh->bounds;
    double span = (box.max.x - box.min.x) / SPANS_ACROSS;
    mirror->frame = mirror->face ? *mirror->face
                                 : (fw_face_frame){fw_scale(fw_add(box.min, box.max), 0.5), fw_vec(1, 0, 0),
                                                   fw_vec(0, 1, 0), fw_vec(0, 0, 1), isnormal(span) ? span : 1};
    return &mirror->frame;
}

/* The face's landmarks, and where each of them is on the face's mirror image. */
static bool pair_landmarks(const fw_mirror *mirror, fw_arena *arena, fw_transfer_request *request) {
    const fw_landmarks *found = fw_op_find_landmarks(mirror->op, mirror->input, mirror->landmarks);
    fw_location *own = FW_NEW(mirror->op->ctx, arena, fw_location, FW_LANDMARK_COUNT);
    fw_location *mirrored = FW_NEW(mirror->op->ctx, arena, fw_location, FW_LANDMARK_COUNT);
    if (!found || !own || !mirrored)
        return false;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        own[i] = found->points[i].location;
        mirrored[i] = found->points[fw_mirrored_landmark(i)].location;
        mirrored[i].position = fw_mirror_point(&mirror->frame, mirrored[i].position);
    }
    request->landmarks = (fw_landmark_list){"landmarks", FW_LANDMARK_COUNT, own, NULL, NULL};
    request->source_landmarks = (fw_landmark_list){"mirrored landmarks", FW_LANDMARK_COUNT, mirrored, NULL, NULL};
    return true;
}

/* Replaces a shape by its clone, but for teeth and eyeballs, whose mirror image is known exactly. */
static bool keep_solids(const fw_mirror *mirror, const fw_twins *twins, const fw_shape *clone, fw_shape *shape) {
    FW_SCOPED_ARENA(scratch);
    fw_op *op = mirror->op;
    size_t count = mirror->input->mesh->vertex_count;
    fw_vec3 *deltas = FW_NEW(op->ctx, &scratch, fw_vec3, count);
    if (!deltas)
        return false;
    fw_shape_add_to(clone, deltas);
    return fw_mirror_solids(op->ctx, twins, shape, deltas) &&
           fw_shape_from_deltas(op->ctx, op->arena, shape->name, deltas, count, shape);
}

/* The mirror image of a lopsided face is like another person's, so its shapes are transferred. */
static bool clone_from_image(const fw_mirror *mirror, const fw_twins *twins, fw_shape *shapes, const uint32_t *chosen,
                             size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_op *op = mirror->op;
    fw_input_mesh image = {fw_mirror_mesh(op->ctx, &scratch, mirror->input->mesh, &mirror->frame), NULL,
                           "the mirror image"};
    fw_expression *items = FW_NEW(op->ctx, &scratch, fw_expression, count);
    fw_transfer_request request = {
        .mesh = mirror->input, .source = &image, .shapes = {count, items}, .adapt = 1, .weights.uniform = 1};
    fw_shape *turned = FW_NEW(op->ctx, &scratch, fw_shape, count);
    if (!image.mesh || !items || !turned || !pair_landmarks(mirror, &scratch, &request))
        return false;
    for (size_t i = 0; i < count; i++) {
        fw_shape *shape = &turned[i];
        *shape = shapes[chosen[i]];
        fw_vec3 *deltas = FW_NEW_UNSET(op->ctx, &scratch, fw_vec3, shape->count);
        if (!deltas)
            return false;
        for (size_t k = 0; k < shape->count; k++)
            deltas[k] = fw_mirror_direction(&mirror->frame, shape->deltas[k]);
        shape->deltas = deltas;
        items[i] = (fw_expression){shape->name, &image, shape};
    }

    /* A transfer's settings are no fields of this operation. */
    fw_findings findings = op->findings;
    fw_edit edit;
    if (!fw_op_transfer(op, &request, &edit))
        return false;
    op->findings = findings;
    for (size_t i = 0; i < count; i++)
        if (!keep_solids(mirror, twins, &edit.shapes[i], &shapes[chosen[i]]))
            return false;
    return true;
}

bool fw_mirror_shapes(fw_mirror *mirror, fw_shape *shapes, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = mirror->op->ctx;
    const fw_mesh *mesh = mirror->input->mesh;
    if (!fw_mirror_frame(mirror))
        return false;
    fw_op_stage(mirror->op, "mirror");
    const fw_twins *twins = fw_find_twins(ctx, &scratch, mesh, &mirror->frame);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->vertex_count);
    uint32_t *lopsided = FW_NEW(ctx, &scratch, uint32_t, count);
    if (!twins || !deltas || !lopsided)
        return false;

    size_t lopsided_count = 0;
    for (uint32_t s = 0; s < count; s++) {
        double asymmetry = 0;
        memset(deltas, 0, mesh->vertex_count * sizeof *deltas);
        fw_shape_add_to(&shapes[s], deltas);
        if (!fw_mirror_deltas(ctx, twins, deltas, &asymmetry) || !fw_check_running(ctx))
            return false;
        if (!mirror->face && asymmetry > NO_SYMMETRY)
            fw_warn(
                ctx, "no_symmetry",
                "no face was found, and the mesh is not symmetric in x where \"%.80s\" moves it; give landmarks, or "
                "check the shape",
                shapes[s].name);
        if (mirror->face && asymmetry > MOST_ASYMMETRY)
            lopsided[lopsided_count++] = s;
        else if (!fw_shape_from_deltas(ctx, mirror->op->arena, shapes[s].name, deltas, mesh->vertex_count, &shapes[s]))
            return false;
    }
    return lopsided_count == 0 || clone_from_image(mirror, twins, shapes, lopsided, lopsided_count);
}
