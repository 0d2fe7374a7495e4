/* transfer: clone a head's expressions onto a head of another topology. */
#include "base/tasks.h"
#include "formats/json/writer.h"
#include "mesh/damage.h"
#include "mesh/motion.h"
#include "service/parts.h"
#include "service/shapes_field.h"
#include "service/shapes_output.h"
#include "service/transfer_report.h"
#include "service/weights_field.h"

/* A result may have this many deltas for each vertex that the limit allows. */
#define DELTAS_PER_VERTEX 10
/* A clone is folded if it flips this share of its triangles more than twice the source's share. */
#define FOLDED_SHARE 0.01

typedef struct job {
    const fw_input_mesh *inputs[2]; /* by FW_SOURCE and FW_TARGET */
    fw_location_list landmarks[2];
    const fw_expression *expressions;
    size_t shape_count;
    double adapt;
    fw_weights weights;
    const fw_correspondence *map;
    fw_shape *shapes;
    fw_arena *shape_arenas;
    fw_shape_verdict *verdicts;
} job;

static bool decode_landmarks(fw_call *call, job *self) {
    fw_json lists[2] = {fw_json_member(&call->fields, "source_landmarks"), fw_json_member(&call->fields, "landmarks")};
    if (!lists[FW_SOURCE].node && !lists[FW_TARGET].node)
        return true;
    for (size_t side = 0; side < 2; side++) {
        const fw_mesh *mesh = self->inputs[side]->mesh;
        if (!fw_decode_locations(call, &lists[side], &(fw_list_rules){.mesh = mesh}, &self->landmarks[side]))
            return false;
        fw_warn_of_far_locations(call, &self->landmarks[side], mesh);
    }
    return fw_pair_locations(call, &self->landmarks[FW_TARGET], &self->landmarks[FW_SOURCE]);
}

static bool decode(fw_call *call, job *self) {
    fw_context *ctx = call->ctx;
    fw_json shapes = fw_json_member(&call->fields, "shapes");
    fw_json weights = fw_json_member(&call->fields, "weights");
    const fw_input_mesh *source = self->inputs[FW_SOURCE] = fw_decode_mesh_member(call, &call->fields, "source");
    const fw_input_mesh *target = self->inputs[FW_TARGET] =
        source ? fw_decode_mesh_member(call, &call->fields, "mesh") : NULL;
    if (!target || !fw_json_get_number(ctx, &call->fields, "adapt", 0, 1, &self->adapt) ||
        !decode_landmarks(call, self))
        return false;
    self->expressions = fw_decode_expressions(call, &shapes, source->mesh, &self->shape_count);
    return self->expressions &&
           fw_check_limit(ctx, self->shape_count * target->mesh->vertex_count, "deltas (shapes times vertices)",
                          DELTAS_PER_VERTEX * ctx->limits.vertices, "max-vertices") &&
           fw_decode_weights(call, call->arena, &weights, target->mesh, target, &self->weights);
}

static const void *build_correspondence(fw_context *ctx, fw_arena *home, const void *argument) {
    const job *self = argument;
    fw_marked_mesh meshes[2];
    for (size_t side = 0; side < 2; side++)
        meshes[side] = (fw_marked_mesh){self->inputs[side]->mesh, self->landmarks[side].locations};
    return fw_find_correspondence(ctx, home, meshes, self->landmarks[FW_TARGET].count);
}

static bool find_correspondence(fw_call *call, job *self) {
    fw_hasher hasher = fw_hasher_start("correspondence");
    for (size_t side = 0; side < 2; side++) {
        fw_digest geometry = fw_input_mesh_key(self->inputs[side]);
        fw_hasher_add(&hasher, &geometry, sizeof geometry);
        for (size_t i = 0; i < self->landmarks[side].count; i++) {
            const fw_location *landmark = &self->landmarks[side].locations[i];
            fw_hasher_add(&hasher, &landmark->position, sizeof landmark->position);
            fw_hasher_add(&hasher, landmark->anchor.vertices, landmark->is_anchored * sizeof landmark->anchor.vertices);
        }
    }
    fw_digest key = fw_hasher_finish(&hasher);
    self->map = fw_call_solver(call, "correspond", &key, build_correspondence, self);
    return self->map;
}

/* Turns the deltas into positions. */
static bool assess(fw_context *ctx, const fw_mesh *mesh, fw_vec3 *deltas, fw_damage *damage, double *flipped_share) {
    if (!fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, deltas) ||
        !fw_assess_damage(ctx, mesh, deltas, damage))
        return false;
    *flipped_share = (double)damage->flipped_triangles / (double)fw_mesh_triangle_count(mesh);
    return true;
}

static bool clone_shape(fw_context *ctx, void *argument, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const job *self = argument;
    const fw_mesh *source = self->inputs[FW_SOURCE]->mesh;
    const fw_mesh *target = self->inputs[FW_TARGET]->mesh;
    fw_shape_verdict *verdict = &self->verdicts[index];
    fw_vec3 *given = FW_NEW_UNSET(ctx, &scratch, fw_vec3, source->vertex_count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, target->vertex_count);
    if (!given || !deltas)
        return false;
    fw_expression_deltas(&self->expressions[index], source, given);
    if (!fw_transfer_shape(ctx, self->map, given, self->adapt, deltas, &verdict->findings))
        return false;
    for (size_t v = 0; v < target->vertex_count; v++)
        deltas[v] = fw_scale(deltas[v], fw_weight_at(&self->weights, v));
    fw_damage damage;
    fw_damage source_damage;
    double share = 0;
    double source_share = 0;
    if (!fw_shape_from_deltas(ctx, &self->shape_arenas[index], self->expressions[index].name, deltas,
                              target->vertex_count, &self->shapes[index]) ||
        !assess(ctx, target, deltas, &damage, &share) ||
        (share > FOLDED_SHARE && !assess(ctx, source, given, &source_damage, &source_share)))
        return false;
    verdict->flipped_triangles = damage.flipped_triangles;
    verdict->folded = share > FOLDED_SHARE + 2 * source_share ? damage.flipped_vertex : FW_NONE;
    return true;
}

static bool clone_and_reply(fw_call *call, job *self, fw_write_options *options) {
    if (!fw_run_tasks(call->ctx, self->shape_count, clone_shape, self))
        return false;
    fw_call_end_stage(call, "transfer");
    fw_json_open(&call->report, "settings", '{');
    fw_json_put_number(&call->report, "adapt", self->adapt);
    fw_buffer_putc(&call->report, '}');
    fw_report_fit(call, self->map, &self->landmarks[FW_TARGET]);
    fw_report_shapes(call, self->shapes, self->verdicts, self->shape_count);
    options->shapes = self->shapes;
    options->shape_count = self->shape_count;
    return fw_reply_with_shapes(call, self->inputs[FW_TARGET]->mesh, options);
}

static bool run(fw_call *call) {
    job self = {.adapt = 1};
    fw_write_options options;
    if (!fw_decode_shapes_output(call, &options) || !decode(call, &self) || !fw_end_decoding(call) ||
        !find_correspondence(call, &self))
        return false;
    self.shapes = FW_NEW(call->ctx, call->arena, fw_shape, self.shape_count);
    self.shape_arenas = FW_NEW(call->ctx, call->arena, fw_arena, self.shape_count);
    self.verdicts = FW_NEW(call->ctx, call->arena, fw_shape_verdict, self.shape_count);
    if (!self.shapes || !self.shape_arenas || !self.verdicts)
        return false;
    bool ok = clone_and_reply(call, &self, &options);
    for (size_t i = 0; i < self.shape_count; i++)
        fw_arena_release(&self.shape_arenas[i]);
    return ok;
}

static const fw_field FIELDS[] = {
    {"mesh", FW_FIELD_MESH},
    {"landmarks", FW_FIELD_DATA},
    {"source", FW_FIELD_MESH},
    {"source_landmarks", FW_FIELD_DATA},
    {"shapes", FW_FIELD_MESH_LIST},
    {"adapt", FW_FIELD_NUMBER},
    {"weights", FW_FIELD_DATA},
    FW_FORMAT_FIELDS,
    {0},
};

const fw_operation FW_TRANSFER = {FIELDS, run};
