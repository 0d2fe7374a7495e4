#include "ops/transfer.h"

#include "base/tasks.h"
#include "mesh/damage.h"
#include "mesh/motion.h"
#include "ops/checks.h"
#include "ops/cost.h"
#include "ops/transfer_findings.h"
#include "rig/gaze.h"
#include "transfer/search.h"

/* A clone is folded if it flips this share of its triangles more than twice the source's share. */
#define FOLDED_SHARE 0.01

const fw_field FW_CLONING_FIELDS[] = {
    {FW_FIELD(fw_transfer_request, adapt, NUMBER), .high = 1, .initial = "1", .example = "0",
     .help = "How far motions follow the local proportions of `mesh`. At 0 they are only rotated and scaled."},
    {FW_FIELD(fw_transfer_request, weights, WEIGHTS), .example = "'{\"half\": \"+x\", \"width\": 2}'",
     .help = "A factor for the motion of each vertex of `mesh`: a number, a list, groups, a half or strokes."},
    {FW_GROUP(fw_transfer_request, parts, FW_PART_FIELDS)},
    {FW_GROUP(fw_transfer_request, output, FW_SHAPES_OUTPUT_FIELDS)},
    {0},
};

const fw_field FW_TRANSFER_FIELDS[] = {
    {FW_FIELD(fw_transfer_request, mesh, MESH), .is_required = true, .example = "other_head.obj",
     .help = "The head that gets the expressions, in any pose and scale."},
    {FW_FIELD(fw_transfer_request, source, MESH), .is_required = true, .example = "head.obj",
     .help = "The neutral head that has them."},
    {FW_FIELD(fw_transfer_request, landmarks, LANDMARKS), .example = "other_head.landmarks.json",
     .help = "Places on `mesh`. They are found if they are left out, and a few with standard names, such as "
             "`nose_tip`, mend a guess. Others must pair with `source_landmarks`; 15 or more are reliable. Meshes that "
             "overlap need none."},
    {FW_FIELD(fw_transfer_request, source_landmarks, LANDMARKS), .on = "source", .partner = "landmarks",
     .example = "head.landmarks.json", .help = "The same places on `source`."},
    {FW_FIELD(fw_transfer_request, shapes, SHAPES), .on = "source",
     .example = "smile.obj --shapes '{\"name\": \"wink\", \"mesh\": \"@blink.obj\"}'",
     .help = "Expressions in the topology of `source`, each named after its file. By default, the morph targets of "
             "`source`."},
    {FW_ROWS(FW_CLONING_FIELDS)},
    {"format", .initial = "glb", .schema = "TransferFormat",
     .help = "The result's format. `zip` gives OBJs: `neutral.obj`, and one for each new shape."},
    {0},
};

static bool list_expressions(fw_context *ctx, fw_arena *arena, const fw_transfer_request *request,
                             fw_expression_list *list) {
    *list = request->shapes;
    if (list->count == 0 && !fw_own_expressions(ctx, arena, request->source, list))
        return false;
    if (list->count == 0)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD,
                       "shapes is missing; it must be one or more {name, mesh}, unless source has morph targets");
    return fw_check_expressions(ctx, list, request->source) &&
           fw_check_delta_count(ctx, list->count, request->mesh->mesh);
}

static const void *build_correspondence(fw_context *ctx, fw_arena *home, const void *argument) {
    const fw_pairing *pairing = argument;
    return fw_find_correspondence(ctx, home, pairing->meshes, pairing->lists[0].count);
}

static const fw_correspondence *find_correspondence(fw_op *op, const fw_pairing *pairing) {
    fw_hasher hasher = fw_hasher_start("correspondence");
    fw_hash_pairing(&hasher, pairing);
    fw_digest key = fw_hasher_finish(&hasher);
    return fw_op_solver(op, "correspond", &key, build_correspondence, pairing);
}

/* Each array has one item an expression. */
typedef struct cloning {
    const fw_transfer_request *request;
    const fw_correspondence *map;
    const fw_ruled_parts *parts; /* may be NULL */
    const fw_expression *expressions;
    fw_arena *arenas;
    fw_shape *shapes;
    fw_shape_verdict *verdicts;
    fw_retouch retouch;
} cloning;

static double flipped_share(const fw_mesh *mesh, const fw_damage *damage) {
    return (double)damage->flipped_triangles / (double)fw_mesh_triangle_count(mesh);
}

/* Folds count against a clone only if its source does not have them too. Turns the source's deltas into positions. */
static bool find_folds(fw_context *ctx, const cloning *self, size_t index, fw_vec3 *source_deltas) {
    const fw_mesh *source = self->request->source->mesh;
    const fw_mesh *target = self->request->mesh->mesh;
    fw_damage damage;
    fw_damage of_source = {0};
    if (!fw_assess_shape(ctx, target, &self->shapes[index], &damage))
        return false;
    double excess = flipped_share(target, &damage) - FOLDED_SHARE;
    if (excess > 0 && (!fw_apply_motions(ctx, source->positions, source->vertex_count, source_deltas) ||
                       !fw_assess_damage(ctx, source, source_deltas, &of_source)))
        return false;
    self->verdicts[index].flipped_triangles = damage.flipped_triangles;
    self->verdicts[index].findings.vertices[FW_TROUBLE_FOLDED] =
        excess > 2 * flipped_share(source, &of_source) ? damage.flipped_vertex : FW_NONE;
    return true;
}

static bool clone_shape(fw_context *ctx, void *argument, size_t index) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_ARENA(of_target);
    const cloning *self = argument;
    const fw_mesh *source = self->request->source->mesh;
    const fw_mesh *target = self->request->mesh->mesh;
    fw_shape_verdict *verdict = &self->verdicts[index];
    const char *name = fw_arena_copy(ctx, &self->arenas[index], fw_bytes_of(self->expressions[index].name));
    fw_vec3 *given = FW_NEW_UNSET(ctx, &scratch, fw_vec3, source->vertex_count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &of_target, fw_vec3, target->vertex_count);
    if (!name || !given || !deltas)
        return false;

    /* Carry the expression across, and keep what the weights let through. */
    fw_expression_deltas(&self->expressions[index], source, given);
    fw_transfer_settings settings = {.adapt = self->request->adapt};
    if (self->request->is_rig)
        fw_gazes_of_shape(name, settings.gazes);
    if (!fw_transfer_shape(ctx, self->map, given, &settings, deltas, &verdict->findings) ||
        (self->retouch.apply && !self->retouch.apply(ctx, self->retouch.self, name, deltas, &verdict->findings)) ||
        (self->parts && !fw_move_parts(ctx, self->parts, deltas)))
        return false;
    const fw_weights *weights = &self->request->weights;
    fw_scale_motions(deltas, weights->values ? 1 : weights->uniform, weights->values, target->vertex_count);
    if (!fw_shape_from_deltas(ctx, &self->arenas[index], name, deltas, target->vertex_count, &self->shapes[index]))
        return false;
    fw_arena_release(&of_target);
    return find_folds(ctx, self, index, given);
}

/* The flaws of a clone that gives way to the mesh's own shape are nobody's concern. */
static void overlook_kept_shapes(const cloning *self, size_t count) {
    const fw_mesh *mesh = self->request->mesh->mesh;
    for (size_t i = 0; self->request->output.existing == FW_EXISTING_KEEP && i < count; i++)
        for (size_t own = 0; own < mesh->shape_count; own++)
            if (strcmp(mesh->shapes[own].name, self->shapes[i].name) == 0)
                self->verdicts[i].is_left_out = true;
}

bool fw_op_begin_transfer(fw_op *op, const fw_transfer_request *request, fw_transfer_job *job) {
    fw_expression_list *expressions = &job->request.shapes;
    *job = (fw_transfer_job){.request = *request,
                             .pairing = {.inputs = {request->source, request->mesh},
                                         .lists = {request->source_landmarks, request->landmarks},
                                         .fields = {"source_landmarks", "landmarks"},
                                         .prefers_overlap = !request->is_rig,
                                         .needs_faces = request->is_rig}};
    return list_expressions(op->ctx, op->arena, request, expressions) &&
           fw_expect_transfer(op->ctx, request->source->mesh, request->mesh->mesh, expressions->count,
                              &request->output) &&
           fw_op_pair_heads(op, &job->pairing);
}

bool fw_op_finish_transfer(fw_op *op, const fw_transfer_job *job, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    const fw_transfer_request *request = &job->request;
    const fw_ruled_parts *parts = NULL;
    if (!fw_rule_parts(ctx, &scratch, request->mesh->mesh, &request->parts, &parts))
        return false;
    const fw_correspondence *map = find_correspondence(op, &job->pairing);
    if (!map)
        return fw_fail_for_lack_of_landmarks(ctx, &job->pairing);

    fw_op_stage(op, "transfer");
    size_t count = request->shapes.count;
    cloning self = {request,
                    map,
                    parts,
                    request->shapes.items,
                    fw_op_new_arenas(ctx, op->arena, count),
                    FW_NEW(ctx, op->arena, fw_shape, count),
                    FW_NEW(ctx, &scratch, fw_shape_verdict, count),
                    job->retouch};
    if (!self.arenas || !self.shapes || !self.verdicts || !fw_run_tasks(ctx, count, clone_shape, &self))
        return false;

    *edit = (fw_edit){.mesh = request->mesh->mesh, .shapes = self.shapes, .shape_count = count};
    fw_as_setting(fw_note_number(&op->findings, "adapt", request->adapt));
    overlook_kept_shapes(&self, count);
    return fw_review_fit(op, map, &job->pairing) && fw_review_clones(op, self.shapes, self.verdicts, count);
}

bool fw_op_transfer(fw_op *op, const fw_transfer_request *request, fw_edit *edit) {
    fw_transfer_job job;
    return fw_op_begin_transfer(op, request, &job) && fw_op_finish_transfer(op, &job, edit);
}
