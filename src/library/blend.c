#include "facewarp/blend.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/blend.h"

static const fw_member MEMBERS[] = {FW_MEMBER(fw_blend_options, combine), FW_MEMBER(fw_blend_options, fade), {0}};

static bool check_source(fw_context *ctx, const fw_blend_source *source, size_t count) {
    if (!source->positions && !source->shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "positions and shape are both NULL");
    return (!source->positions || fw_argument_points(ctx, source->positions, count, "positions")) &&
           (!source->neutral || fw_argument_points(ctx, source->neutral, count, "neutral")) &&
           fw_argument_weights(ctx, source->weights, count) &&
           fw_argument_number(ctx, source->strength, "strength", -FW_MAX_COORDINATE, FW_MAX_COORDINATE);
}

/* The mesh with other positions, if there are any. Operations only read it. */
static fw_mesh with_positions(const fw_mesh *mesh, const double *positions) {
    fw_mesh moved = *mesh;
    if (positions) {
        moved.positions = (fw_vec3 *)positions;
        moved.bounds = fw_box_around(moved.positions, moved.vertex_count);
    }
    return moved;
}

static bool find_motion(fw_op *op, const fw_input_mesh *base, const void *given, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    fw_blend_source self = fw_blend_source_defaults();
    if (!fw_argument_options(ctx, given, &self, sizeof self) || !check_source(ctx, &self, base->mesh->vertex_count))
        return false;
    const fw_shape *shape = self.shape ? fw_mesh_find_shape(ctx, base->mesh, self.shape) : NULL;
    if (self.shape && !shape)
        return false;

    const fw_mesh meshes[2] = {with_positions(base->mesh, self.positions), with_positions(base->mesh, self.neutral)};
    const fw_input_mesh inputs[2] = {{&meshes[0], NULL, "a source"}, {&meshes[1], NULL, "its neutral"}};
    fw_blend_input source = {{NULL, &inputs[0], shape}, &inputs[1], self.strength};
    const fw_input_mesh *posed = fw_pose_source(ctx, &scratch, base, &source);
    return posed && fw_op_source_motion(op, &source, posed, &(fw_weights){1, self.weights}, motion);
}

bool fw_blend(fw_session *session, const fw_model *model, const fw_blend_source *sources, size_t count,
              const fw_blend_options *options, double *positions) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_blend_options chosen = fw_blend_defaults();
    fw_blend_request request = {.source_count = count};
    if (!ctx || !fw_take_model(&call, model, "model", &request.mesh) ||
        !fw_argument_given(ctx, positions, "positions") || !fw_argument_count(ctx, count, "sources", FW_MAX_SOURCES) ||
        !fw_argument_given(ctx, sources, "sources") || !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_take_options(&call, FW_BLEND_FIELDS, &request, &chosen, MEMBERS))
        return false;

    /* The array's stride is the size that the host program was built with. */
    fw_shape *motions = FW_NEW(ctx, &call.held, fw_shape, count);
    if (!motions)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!find_motion(&call.op, request.mesh, (const char *)sources + i * sources->size, &motions[i]))
            return fw_fail_within(ctx, "sources[%zu]", i);
    request.motions = motions;

    fw_edit edit;
    if (!fw_op_blend(&call.op, &request, &edit) || !fw_op_passes(&call.op))
        return false;
    memcpy(positions, edit.positions, edit.mesh->vertex_count * sizeof *edit.positions);
    return true;
}
