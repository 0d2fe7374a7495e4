#include "ops/pairing.h"

#include "formats/mesh_file.h"
#include "ops/checks.h"
#include "transfer/overlap.h"

/* The sides of the jaw are found by an outline, along which they slide from one head to the next. */
#define JAW_SLACK 4

static uint32_t number_of(const fw_landmark_list *list, size_t item) {
    return list->names && list->names[item] ? fw_landmark_number(fw_bytes_of(list->names[item])) : FW_NONE;
}

bool fw_has_standard_names(const fw_landmark_list *list) {
    bool is_taken[FW_LANDMARK_COUNT] = {0};
    for (size_t i = 0; i < list->count; i++) {
        uint32_t number = number_of(list, i);
        if (number == FW_NONE || is_taken[number])
            return false;
        is_taken[number] = true;
    }
    return true;
}

static bool number_given(fw_context *ctx, const fw_landmark_list *list, fw_given_landmarks *given) {
    bool is_named = fw_has_standard_names(list);
    for (size_t i = 0; i < list->count; i++) {
        if (!is_named && list->count != FW_LANDMARK_COUNT && (number_of(list, i) == FW_NONE || i + 1 == list->count))
            return fw_fail(
                ctx, FW_ERROR_INVALID_FIELD,
                "%s must have one of the 68 standard names, such as nose_tip, and each only once, to guide a "
                "search; other landmarks need a partner on the other mesh",
                fw_cite_landmark(list, i).text);
        size_t number = is_named ? number_of(list, i) : i;
        if (number < FW_LANDMARK_COUNT) {
            given->is_given[number] = true;
            given->locations[number] = list->locations[i];
        }
    }
    return true;
}

static void hash_location(fw_hasher *hasher, const fw_location *location) {
    fw_hasher_add(hasher, &location->position, sizeof location->position);
    fw_hasher_add(hasher, location->anchor.vertices, location->is_anchored * sizeof location->anchor.vertices);
}

typedef struct search {
    const fw_mesh *mesh;
    fw_given_landmarks given;
} search;

static const void *build_landmarks(fw_context *ctx, fw_arena *home, const void *argument) {
    const search *self = argument;
    fw_landmarks *found = FW_NEW(ctx, home, fw_landmarks, 1);
    return found && fw_find_landmarks(ctx, self->mesh, &self->given, found) ? found : NULL;
}

const fw_landmarks *fw_op_find_landmarks(fw_op *op, const fw_input_mesh *input, const fw_landmark_list *given) {
    search self = {.mesh = input->mesh};
    if (!number_given(op->ctx, given, &self.given))
        return NULL;

    /* Textures, joints and shapes have a say, so the key takes in the whole file. */
    fw_hasher hasher = fw_hasher_start("given landmarks");
    fw_digest geometry = fw_input_mesh_key(input);
    fw_hasher_add(&hasher, &geometry, sizeof geometry);
    if (op->meshes && !input->id && input->mesh->file)
        fw_hasher_add(&hasher, input->mesh->file->bytes.data, input->mesh->file->bytes.size);
    if (op->meshes && !input->id && input->mesh->colors)
        fw_hasher_add(&hasher, input->mesh->colors, input->mesh->vertex_count * sizeof *input->mesh->colors);
    fw_hasher_add(&hasher, self.given.is_given, sizeof self.given.is_given);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        hash_location(&hasher, &self.given.locations[i]);
    fw_digest key = fw_hasher_finish(&hasher);

    fw_op_stage(op, "landmarks");
    const fw_landmarks *found = fw_op_derive(op, "landmarks", &key, build_landmarks, &self);
    if (!found && op->ctx->error.code == FW_ERROR_NO_FACE)
        fw_prefix_error(op->ctx, "%s", input->label);
    return found;
}

static fw_face_hint hint_of(const fw_landmarks *found) {
    fw_vec3 points[FW_LANDMARK_COUNT];
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        points[i] = found->points[i].location.position;
    return (fw_face_hint){{fw_centroid(points + FW_EYE_POINTS, FW_POINTS_PER_EYE),
                           fw_centroid(points + FW_EYE_POINTS + FW_POINTS_PER_EYE, FW_POINTS_PER_EYE)},
                          {points[FW_OUTER_LIP_POINTS], points[fw_mirrored_landmark(FW_OUTER_LIP_POINTS)]},
                          fw_scale(fw_add(points[FW_UPPER_LIP], points[FW_LOWER_LIP]), 0.5),
                          found->frame.forward};
}

static bool use_found(fw_op *op, fw_pairing *self, size_t side) {
    const fw_landmarks *found = self->found[side];
    fw_location *locations = FW_NEW_UNSET(op->ctx, op->arena, fw_location, FW_LANDMARK_COUNT);
    const char **names = FW_NEW_UNSET(op->ctx, op->arena, const char *, FW_LANDMARK_COUNT);
    double *uncertainties = FW_NEW_UNSET(op->ctx, op->arena, double, FW_LANDMARK_COUNT);
    fw_place *places = FW_NEW_UNSET(op->ctx, op->arena, fw_place, FW_LANDMARK_COUNT);
    if (!locations || !names || !uncertainties || !places)
        return false;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        const fw_landmark *point = &found->points[i];
        locations[i] = point->location;
        names[i] = fw_landmark_name(i);
        uncertainties[i] = point->doubt * (i < FW_BROW_POINTS && i != FW_CHIN ? JAW_SLACK : 1);
        places[i] = (fw_place){names[i],
                               point->location.position,
                               point->location.is_anchored ? point->triangle : FW_NONE,
                               {point->barycentric[0], point->barycentric[1], point->barycentric[2]}};
    }
    self->lists[side] = (fw_landmark_list){self->fields[side], FW_LANDMARK_COUNT, locations, names, NULL};
    self->hints[side] = hint_of(found);
    self->meshes[side].hint = &self->hints[side];
    self->meshes[side].uncertainties = uncertainties;
    fw_as_setting(fw_note_places(&op->findings, self->fields[side], places, FW_LANDMARK_COUNT));
    fw_warn_of_doubts(op->ctx, found, self->inputs[side]->label);
    return true;
}

/* Lists with the same standard names pair by those, even on meshes in which no face is found. */
static bool pair_by_name(fw_op *op, fw_pairing *self) {
    fw_location *locations[2] = {FW_NEW_UNSET(op->ctx, op->arena, fw_location, FW_LANDMARK_COUNT),
                                 FW_NEW_UNSET(op->ctx, op->arena, fw_location, FW_LANDMARK_COUNT)};
    const char **names = FW_NEW_UNSET(op->ctx, op->arena, const char *, FW_LANDMARK_COUNT);
    if (!locations[0] || !locations[1] || !names)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < self->lists[0].count; i++) {
        for (size_t j = 0; j < self->lists[1].count; j++) {
            if (number_of(&self->lists[0], i) != number_of(&self->lists[1], j))
                continue;
            names[count] = self->lists[0].names[i];
            locations[0][count] = self->lists[0].locations[i];
            locations[1][count++] = self->lists[1].locations[j];
        }
    }
    for (size_t side = 0; side < 2; side++)
        self->lists[side] = (fw_landmark_list){self->fields[side], count, locations[side], names, NULL};
    return true;
}

static bool find_both(fw_op *op, fw_pairing *self) {
    fw_context *ctx = op->ctx;
    for (size_t side = 2; side-- > 0;) {
        self->found[side] = fw_op_find_landmarks(op, self->inputs[side], &self->lists[side]);
        if (self->found[side])
            continue;

        /* Grids, beards and bodies have no face, and may still overlap or be paired by what was given. */
        if (ctx->error.code != FW_ERROR_NO_FACE || self->needs_faces || !self->lists[0].count != !self->lists[1].count)
            return false;
        ctx->error = (fw_error){0};
        self->found[0] = self->found[1] = NULL;
        self->faceless = self->inputs[side];
        return pair_by_name(op, self);
    }
    return use_found(op, self, 0) && use_found(op, self, 1);
}

bool fw_op_pair_heads(fw_op *op, fw_pairing *self) {
    fw_context *ctx = op->ctx;
    const fw_landmark_list *lists = self->lists;
    for (size_t side = 0; side < 2; side++) {
        self->meshes[side] = (fw_marked_mesh){.mesh = self->inputs[side]->mesh, .name = self->inputs[side]->label};
        fw_warn_of_far_landmarks(ctx, &lists[side], self->inputs[side]->mesh);
    }

    bool are_standard = fw_has_standard_names(&lists[0]) && fw_has_standard_names(&lists[1]);
    bool are_paired = lists[0].count > 0 && lists[1].count > 0 && !are_standard;
    if (are_paired && lists[0].count != lists[1].count)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu items, but %s has %zu", self->fields[0],
                       lists[0].count, self->fields[1], lists[1].count);
    for (size_t side = 0; side < 2; side++)
        if (lists[side].count == 0 && !are_standard && lists[1 - side].count != FW_LANDMARK_COUNT && !self->needs_faces)
            return fw_fail(
                ctx, FW_ERROR_MISSING_FIELD,
                "%s is missing; it can be found only if %s has standard names, such as nose_tip, or is all 68",
                self->fields[side], self->fields[1 - side]);

    bool overlap = false;
    if (self->prefers_overlap && lists[0].count == 0 && lists[1].count == 0 &&
        !fw_check_overlap(ctx, self->inputs[0]->mesh, self->inputs[1]->mesh, &overlap))
        return false;
    if (!are_paired && !overlap && !find_both(op, self))
        return false;
    for (size_t side = 0; side < 2; side++)
        self->meshes[side].landmarks = lists[side].locations;
    return true;
}

void fw_hash_pairing(fw_hasher *hasher, const fw_pairing *pairing) {
    for (size_t side = 0; side < 2; side++) {
        const fw_marked_mesh *marked = &pairing->meshes[side];
        fw_digest geometry = fw_input_mesh_key(pairing->inputs[side]);
        fw_hasher_add(hasher, &geometry, sizeof geometry);
        for (size_t i = 0; i < pairing->lists[side].count; i++)
            hash_location(hasher, &marked->landmarks[i]);
        if (marked->uncertainties)
            fw_hasher_add(hasher, marked->uncertainties, pairing->lists[side].count * sizeof *marked->uncertainties);
    }
}

bool fw_fail_for_lack_of_landmarks(fw_context *ctx, const fw_pairing *pairing) {
    if (ctx->error.code == FW_ERROR_UNSOLVABLE && pairing->faceless && pairing->lists[0].count == 0 &&
        pairing->inputs[0]->mesh->face_count > 0 && pairing->inputs[1]->mesh->face_count > 0)
        fw_prefix_error(ctx, "no face was found in %s", pairing->faceless->label);
    return false;
}
