#include "ops/rig.h"

#include "base/text.h"
#include "mesh/shape_names.h"
#include "ops/checks.h"
#include "ops/rig_mouth.h"
#include "rig/mixing.h"
#include "rig/sealed_lids.h"
#include "rig/template.h"
#include "rig/template_visemes.h"

enum {
    ARKIT,
    VISEMES,
    SET_COUNT
};

static const char *const SET_NAMES[] = {[ARKIT] = "arkit", [VISEMES] = "visemes", NULL};
static const char *const MOUTH_NAMES[] = {[FW_MOUTH_AUTO] = "auto", [FW_MOUTH_KEEP] = "keep", NULL};

const fw_field FW_RIG_FIELDS[] = {
    {FW_FIELD(fw_transfer_request, mesh, MESH), .is_required = true, .example = "other_head.obj",
     .help = "The character: a head, a bust or a whole body, in any pose and unit."},
    {FW_FIELD(fw_transfer_request, landmarks, LANDMARKS),
     .example = "'[{\"name\": \"nose_tip\", \"position\": [0, -3, 12]}]'",
     .help =
         "Places on `mesh` with standard names, as `landmarks` gives them. A few mend a guess, or start a cartoon."},
    {FW_FIELD(fw_rig_request, sets, NAMES), .high = SET_COUNT, .example = "arkit",
     .help = "`arkit` for Apple's 52 shapes, `visemes` for the 15 of lip sync, or by default both."},
    {FW_FIELD(fw_rig_request, mouth, CHOICE), .choices = MOUTH_NAMES, .initial = "auto", .example = "keep",
     .help = "`auto` cuts a sealed mouth open, and adds a lining, teeth and a tongue where they are missing. Old "
             "vertices keep their indices within their mesh. `keep` never adds a vertex."},
    {FW_FIELD(fw_transfer_request, source, MESH),
     .example = "head.obj --shapes '{\"name\": \"jawOpen\", \"mesh\": \"@jaw_open.obj\"}'",
     .help = "A neutral head to use in place of the built-in template."},
    {FW_FIELD(fw_transfer_request, source_landmarks, LANDMARKS), .on = "source", .partner = "landmarks",
     .help = "Places on `source`, as in `transfer`."},
    {FW_FIELD(fw_transfer_request, shapes, SHAPES), .on = "source",
     .help = "The expressions of `source`, by default its morph targets. They are known by Apple's names in any letter "
             "case, with `_L` and `_R` for the sides, or behind a prefix."},
    {FW_ROWS(FW_CLONING_FIELDS)},
    {"existing", .initial = "keep", .schema = "RigExisting"},
    {0},
};

_Static_assert(offsetof(fw_rig_request, transfer) == 0, "the rows of a transfer serve a rig");

static bool choose_sets(fw_context *ctx, const fw_names *names, bool is_wanted[SET_COUNT]) {
    for (size_t set = 0; set < SET_COUNT; set++)
        is_wanted[set] = names->count == 0;
    for (size_t i = 0; i < names->count; i++) {
        int set = fw_find_word(SET_NAMES, fw_bytes_of(names->items[i]));
        if (set < 0)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "sets must hold arkit or visemes, not \"%.80s\"",
                           names->items[i]);
        is_wanted[set] = true;
    }
    return true;
}

static bool load_template(fw_op *op, fw_transfer_request *transfer) {
    fw_template head;
    fw_input_mesh *input = FW_NEW(op->ctx, op->arena, fw_input_mesh, 1);
    if (!input || !fw_template_load(op->ctx, op->arena, &head))
        return false;
    *input = (fw_input_mesh){head.mesh, NULL, "the template"};
    transfer->source = input;
    return true;
}

/* Adds up the expressions that stand for one standard shape, such as the halves of cheekPuff. */
static bool gather_shape(fw_op *op, const fw_input_mesh *source, const fw_expression_list *given,
                         const uint32_t *matches, uint32_t index, fw_shape *shape) {
    FW_SCOPED_ARENA(scratch);
    size_t count = source->mesh->vertex_count;
    fw_vec3 *sum = FW_NEW(op->ctx, &scratch, fw_vec3, count);
    fw_vec3 *deltas = FW_NEW_UNSET(op->ctx, &scratch, fw_vec3, count);
    if (!sum || !deltas)
        return false;
    for (size_t i = 0; i < given->count; i++) {
        if (matches[i] != index)
            continue;
        fw_expression_deltas(&given->items[i], source->mesh, deltas);
        for (size_t v = 0; v < count; v++)
            sum[v] = fw_add(sum[v], deltas[v]);
    }
    return fw_shape_from_deltas(op->ctx, op->arena, FW_STANDARD_SHAPE_NAMES[index], sum, count, shape);
}

/* Replaces the transfer's expressions by the ARKit shapes among them, in Apple's order and spelling. */
static bool pick_arkit_shapes(fw_op *op, fw_transfer_request *transfer) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = op->ctx;
    fw_expression_list given = transfer->shapes;
    if ((given.count == 0 && !fw_own_expressions(ctx, &scratch, transfer->source, &given)) ||
        !fw_check_expressions(ctx, &given, transfer->source))
        return false;
    const char **names = FW_NEW(ctx, &scratch, const char *, given.count);
    for (size_t i = 0; names && i < given.count; i++)
        names[i] = given.items[i].name;
    const uint32_t *matches =
        names ? fw_match_shape_names(ctx, &scratch, names, given.count, FW_STANDARD_SHAPE_NAMES, FW_ARKIT_SHAPE_COUNT)
              : NULL;
    fw_shape *shapes = FW_NEW(ctx, op->arena, fw_shape, FW_ARKIT_SHAPE_COUNT);
    fw_expression *items = FW_NEW(ctx, op->arena, fw_expression, FW_ARKIT_SHAPE_COUNT);
    const char **missing = FW_NEW(ctx, op->arena, const char *, FW_ARKIT_SHAPE_COUNT);
    if (!matches || !shapes || !items || !missing)
        return false;

    size_t count = 0;
    for (uint32_t index = 0; index < FW_ARKIT_SHAPE_COUNT; index++) {
        bool is_there = false;
        for (size_t i = 0; i < given.count; i++)
            is_there |= matches[i] == index;
        missing[index - count] = is_there ? NULL : FW_STANDARD_SHAPE_NAMES[index];
        if (is_there && !gather_shape(op, transfer->source, &given, matches, index, &shapes[count]))
            return false;
        items[count] = (fw_expression){shapes[count].name, transfer->source, &shapes[count]};
        count += is_there;
    }
    if (count == 0)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD,
                       "source has no shape with one of Apple's names, such as jawOpen; give them as shapes, or use "
                       "transfer for shapes of other names");
    fw_note_names(&op->findings, "missing_shapes", missing, FW_ARKIT_SHAPE_COUNT - count);
    transfer->shapes = (fw_expression_list){count, items};
    return true;
}

/* What the rig moves by its own knowledge. Either may be NULL. */
typedef struct features {
    const fw_inside *inside;
    const fw_sealed_lids *lids;
} features;

static bool move_features(fw_context *ctx, const void *argument, const char *shape, fw_vec3 *deltas,
                          fw_transfer_findings *findings) {
    const features *self = argument;
    uint32_t *troubles = findings->vertices;
    if (self->lids && fw_move_sealed_lids(self->lids, shape, deltas))
        troubles[FW_TROUBLE_SHUT] = troubles[FW_TROUBLE_OPEN_LID] = troubles[FW_TROUBLE_SEALED] = FW_NONE;
    if (!self->inside)
        return true;

    /* The lining is meant to stretch. */
    if (self->inside->plan->edge.count > 0)
        troubles[FW_TROUBLE_SEALED] = FW_NONE;
    return fw_move_inside(ctx, self->inside, shape, deltas, &troubles[FW_TROUBLE_TEETH]);
}

static bool prepare_features(fw_op *op, fw_mouth_choice mouth, fw_transfer_job *job, features *self) {
    /* Pairs of the caller's own do not say where the lips are, and may be on a head in which no face is found. */
    const fw_landmarks *found = job->pairing.found[FW_TARGET];
    if (!found && !(found = fw_op_find_landmarks(op, job->request.mesh, &(fw_landmark_list){0}))) {
        if (op->ctx->error.code != FW_ERROR_NO_FACE)
            return false;
        op->ctx->error = (fw_error){0};
    }
    fw_as_setting(fw_note_text(&op->findings, "mouth", MOUTH_NAMES[mouth]));
    job->retouch = (fw_retouch){move_features, self};
    return (mouth == FW_MOUTH_KEEP || fw_op_open_mouth(op, found, job, &self->inside)) &&
           (!found || (self->lids = fw_find_sealed_lids(op->ctx, op->arena, job->request.mesh->mesh, found)));
}

bool fw_op_rig(fw_op *op, const fw_rig_request *request, fw_edit *edit) {
    fw_transfer_request transfer = request->transfer;
    transfer.is_rig = true;
    bool is_wanted[SET_COUNT];
    fw_transfer_job job;
    features own = {0};
    if (!choose_sets(op->ctx, &request->sets, is_wanted) || (!transfer.source && !load_template(op, &transfer)) ||
        !pick_arkit_shapes(op, &transfer) || !fw_op_begin_transfer(op, &transfer, &job) ||
        !prepare_features(op, request->mouth, &job, &own) || !fw_op_finish_transfer(op, &job, edit))
        return false;

    /* Visemes are mixed from the character's new shapes, so they agree with them. */
    size_t arkit_count = is_wanted[ARKIT] ? edit->shape_count : 0;
    fw_shape *shapes = FW_NEW(op->ctx, op->arena, fw_shape, arkit_count + FW_VISEME_COUNT);
    if (!shapes || (is_wanted[VISEMES] && !fw_mix_visemes(op->ctx, op->arena, edit->shapes, edit->shape_count,
                                                          edit->mesh->vertex_count, shapes + arkit_count)))
        return false;
    edit->shapes = memcpy(shapes, edit->shapes, arkit_count * sizeof *shapes);
    edit->shape_count = arkit_count + (is_wanted[VISEMES] ? FW_VISEME_COUNT : 0);
    edit->fills_expressions = true;
    return true;
}
