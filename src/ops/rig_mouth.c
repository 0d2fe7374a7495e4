#include "ops/rig_mouth.h"

#include "formats/surgery.h"

static const char *const VERDICT_NAMES[] = {
    [FW_MOUTH_PRESENT] = "present",
    [FW_MOUTH_OPENED] = "opened",
    [FW_MOUTH_FILLED] = "filled",
    [FW_MOUTH_LEFT_SEALED] = "left_sealed",
};

typedef struct change {
    const fw_mouth_plan *plan;
    const fw_mesh *before, *after;
    const uint32_t *places;
} change;

static bool carry_weights(fw_op *op, const change *self, fw_weights *weights) {
    if (!weights->values)
        return true;
    double *values = FW_NEW(op->ctx, op->arena, double, self->after->vertex_count);
    size_t count = self->before->vertex_count;
    for (uint32_t v = 0; values && v < count + self->plan->surgery.vertex_count; v++)
        fw_mix_rows(weights->values, 1, v < count ? fw_unmixed(v) : self->plan->surgery.vertices[v - count].like,
                    &values[self->places[v]]);
    weights->values = values;
    return values != NULL;
}

/* The nearest point of the pieces that have any of an anchor's vertices. One on a face that was not cut stays. */
static fw_anchor carry_anchor(const change *self, const fw_location *location) {
    const fw_surgery *surgery = &self->plan->surgery;
    fw_anchor best = location->anchor;
    for (size_t k = 0; k < 3; k++)
        best.vertices[k] = self->places[best.vertices[k]];

    double least = INFINITY;
    for (const fw_new_face *face = surgery->faces; face->old != FW_NONE; face++) {
        size_t shared = 0;
        for (size_t c = self->before->face_starts[face->old]; c < self->before->face_starts[face->old + 1]; c++)
            for (size_t k = 0; k < 3; k++)
                shared += self->before->corners[c] == location->anchor.vertices[k];
        const fw_new_corner *corners = surgery->corners + face->first_corner;
        for (size_t c = 2; shared >= 3 && c < face->corner_count; c++) {
            fw_anchor anchor = {
                {self->places[corners[0].vertex], self->places[corners[c - 1].vertex], self->places[corners[c].vertex]},
                {0}};
            const fw_vec3 *p = self->after->positions;
            double distance2 = fw_closest_on_triangle(location->position, p[anchor.vertices[0]], p[anchor.vertices[1]],
                                                      p[anchor.vertices[2]], anchor.weights);
            best = distance2 < least ? anchor : best;
            least = fw_min(least, distance2);
        }
    }
    return best;
}

/* The cut has the last word on which lip is which, so the inner lips' points go to its edge. */
static fw_location on_edge(const change *self, size_t number, fw_vec3 position) {
    const fw_lip_edge *edge = &self->plan->edge;
    double x = fw_to_face(&self->plan->frame, position).x;
    size_t best = FW_NONE;
    for (size_t i = 1; i < edge->count; i++)
        if ((edge->turns[i] < 0.5) == (number < FW_INNER_LIP_POINTS + 4) &&
            (best == FW_NONE || fabs(edge->places[i].x - x) < fabs(edge->places[best].x - x)))
            best = i;
    return fw_anchored_location(self->after->positions,
                                fw_vertex_anchor(self->places[edge->vertices[best == FW_NONE ? 0 : best]]));
}

static bool carry_landmarks(fw_op *op, const change *self, fw_pairing *pairing) {
    fw_landmark_list *list = &pairing->lists[FW_TARGET];
    fw_location *locations = FW_NEW_UNSET(op->ctx, op->arena, fw_location, list->count);
    bool are_lips_known = pairing->found[FW_TARGET] && self->plan->lips.vertex_count > 0;
    for (size_t i = 0; locations && i < list->count; i++) {
        locations[i] = list->locations[i];
        if (are_lips_known && i > FW_INNER_LIP_POINTS && i != FW_INNER_LIP_POINTS + 4)
            locations[i] = on_edge(self, i, locations[i].position);
        else if (locations[i].is_anchored)
            locations[i].anchor = carry_anchor(self, &locations[i]);
    }
    pairing->meshes[FW_TARGET].landmarks = list->locations = locations;
    return locations != NULL;
}

static bool report_plan(fw_op *op, const fw_mouth_plan *plan) {
    const char **names = FW_NEW(op->ctx, op->arena, const char *, plan->surgery.part_count);
    for (size_t p = 0; names && p < plan->surgery.part_count; p++)
        names[p] = plan->surgery.parts[p].name;
    fw_note_text(&op->findings, "mouth_state", VERDICT_NAMES[plan->verdict]);
    fw_note_count(&op->findings, "added_vertices", plan->surgery.vertex_count);
    fw_note_names(&op->findings, "added_parts", names, plan->surgery.part_count);
    if (plan->verdict == FW_MOUTH_LEFT_SEALED)
        fw_warn(op->ctx, "mouth_left_sealed", "the mouth is left as it is: %s", plan->reason);
    return names != NULL;
}

/* A file that cannot take the change is still rigged. */
static bool operate(fw_op *op, fw_mouth_plan *plan, change *self) {
    fw_context *ctx = op->ctx;
    uint32_t *places = FW_NEW_UNSET(ctx, op->arena, uint32_t, self->before->vertex_count + plan->surgery.vertex_count);
    self->places = places;
    self->after = places ? fw_operate(ctx, op->arena, self->before, &plan->surgery, places) : NULL;
    if (self->after || ctx->error.code != FW_ERROR_UNSOLVABLE)
        return self->after != NULL;
    fw_error error = ctx->error;
    ctx->error = (fw_error){0};
    *plan = (fw_mouth_plan){.verdict = FW_MOUTH_LEFT_SEALED,
                            .reason = fw_arena_copy(ctx, op->arena, fw_bytes_of(error.detail))};
    return plan->reason != NULL;
}

bool fw_op_open_mouth(fw_op *op, const fw_landmarks *found, fw_transfer_job *job, const fw_inside **inside) {
    fw_context *ctx = op->ctx;
    fw_op_stage(op, "mouth");
    fw_mouth_plan *plan = FW_NEW(ctx, op->arena, fw_mouth_plan, 1);
    change self = {.plan = plan, .before = job->request.mesh->mesh};
    *inside = NULL;
    if (!plan)
        return false;
    *plan = (fw_mouth_plan){.verdict = FW_MOUTH_LEFT_SEALED, .reason = "no face was found, and so no lips"};
    if ((found && !fw_plan_mouth(ctx, op->arena, self.before, found, plan)) ||
        (plan->surgery.vertex_count > 0 && !operate(op, plan, &self)) || !report_plan(op, plan))
        return false;
    if (!self.after)
        return true;

    fw_input_mesh *input = FW_NEW(ctx, op->arena, fw_input_mesh, 1);
    fw_inside *rigged = FW_NEW(ctx, op->arena, fw_inside, 1);
    if (!input || !rigged)
        return false;
    *input = (fw_input_mesh){self.after, NULL, job->request.mesh->label};
    job->request.mesh = job->pairing.inputs[FW_TARGET] = input;
    job->pairing.meshes[FW_TARGET].mesh = self.after;
    *inside = plan->surgery.part_count > 0 ? rigged : NULL;
    return carry_weights(op, &self, &job->request.weights) && carry_landmarks(op, &self, &job->pairing) &&
           (!*inside ||
            fw_rig_inside(ctx, op->arena, plan, self.after, self.places, self.before->vertex_count, rigged));
}
