#include "landmarks/leads.h"

#include "formats/colors.h"
#include "landmarks/own_rig.h"
#include "landmarks/search.h"
#include "landmarks/views.h"

/* Given points frame a face if three of them span this many square centimetres of the mean face. The outer corners of
 * the eyes and the tip of the nose span 23, and the lips alone 4. */
#define LEAST_GIVEN_AREA 8
/* The detector's logit for a cartoon whose eyes are open, and for one of which only the eyeballs are known. */
#define LEAST_WITH_RIMS 0.3
#define LEAST_WITHOUT_RIMS 0.7
/* Fewer triangles cannot have the relief of a face, so they are not worth a search. */
#define LEAST_TRIANGLES 32

static bool span_enough(const fw_vec3 *mean, const bool *is_given) {
    for (size_t a = 0; a < FW_LANDMARK_COUNT; a++)
        for (size_t b = 0; b < a && is_given[a]; b++)
            for (size_t c = 0; c < b && is_given[b]; c++)
                if (is_given[c] && fw_length(fw_area_normal(mean[a], mean[b], mean[c])) > 2 * LEAST_GIVEN_AREA)
                    return true;
    return false;
}

/* Lays the mean face onto the given points. Each eye then goes with those that are nearest to it, since a cartoon has
 * other proportions. */
static bool lead_from_given(const fw_given_landmarks *given, fw_lead *lead) {
    fw_vec3 mean[FW_LANDMARK_COUNT];
    fw_vec3 positions[FW_LANDMARK_COUNT];
    double weights[FW_LANDMARK_COUNT];
    fw_pick_landmarks(FW_MEAN_FACE, mean);
    if (!span_enough(mean, given->is_given))
        return false;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        positions[i] = given->locations[i].position;
        weights[i] = given->is_given[i];
    }
    fw_pose pose = fw_procrustes(mean, positions, weights, FW_LANDMARK_COUNT, true);

    *lead = fw_lead_from_points(FW_MEAN_FACE);
    lead->forward = fw_mat3_apply(&pose.rotation, lead->forward);
    for (size_t side = 0; side < 2; side++) {
        fw_vec3 shift = {0};
        double total = 0;
        for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
            double weight = weights[i] / pow(fw_distance2(mean[i], lead->eyes[side]), 2);
            shift =
                weight > 0 ? fw_add_scaled(shift, fw_sub(positions[i], fw_pose_point(&pose, mean[i])), weight) : shift;
            total += weight;
        }
        lead->eyes[side] = fw_add_scaled(fw_pose_point(&pose, lead->eyes[side]), shift, 1 / total);
    }
    return true;
}

/* Two like eyeballs or holes. The lead stays zero without them. */
static bool lead_from_twins(fw_context *ctx, const fw_surface *surface, fw_lead *lead) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = fw_split_into_pieces(ctx, &scratch, surface);
    fw_face_guess guess;
    *lead = (fw_lead){0};
    if (!pieces || !fw_find_eyes(ctx, surface, pieces, &guess))
        return false;
    for (size_t side = 0; side < 2 && guess.piece != FW_NONE; side++) {
        lead->eyes[side] = fw_from_face(&guess.frame, fw_vec(fw_eye_x(side), 0, 0));
        lead->forward = guess.frame.forward;
    }
    return true;
}

/* How much speaks for a face, in rising order. */
typedef enum evidence {
    NO_FACE,
    LIKE_A_FACE,
    OPEN_EYES,
    BEYOND_DOUBT
} evidence;

static evidence judge(const fw_study *study) {
    const fw_anatomy *anatomy = study->anatomy;
    if (!anatomy)
        return NO_FACE;
    if (fw_is_human_face(&study->reading))
        return BEYOND_DOUBT;
    if (fw_has_open_eyes(anatomy) && study->detection > LEAST_WITH_RIMS)
        return (anatomy->lips.is_found || study->detection > LEAST_WITHOUT_RIMS) && study->is_symmetric ? BEYOND_DOUBT
                                                                                                        : OPEN_EYES;
    return study->detection > LEAST_WITHOUT_RIMS && study->is_symmetric ? LIKE_A_FACE : NO_FACE;
}

typedef struct inquiry {
    fw_context *ctx;
    fw_arena *arena;
    fw_subject *subject;
    fw_study *best;
    evidence evidence;
    fw_camera views[FW_MAX_VIEWS];
} inquiry;

/* A lead must show this much to count, and one that shows less may still be granted something. */
static bool follow(inquiry *self, const fw_lead *lead, evidence needed, evidence granted) {
    fw_study study;
    if (!fw_study_face(self->ctx, self->arena, self->subject, lead, &study))
        return false;
    evidence shown = judge(&study) >= needed ? judge(&study) : study.anatomy ? granted : NO_FACE;
    if (shown > self->evidence) {
        *self->best = study;
        self->evidence = shown;
    }
    return true;
}

/* The best view is studied even if it is poor, since a visor or hair may be all that spoils it. */
static bool search(inquiry *self, const fw_figure *figure, size_t first, size_t end) {
    fw_reading best = {.logit = -INFINITY};
    if (!fw_search_views(self->ctx, &self->subject->reader, figure, self->views + first, end - first, &best))
        return false;
    if (!(best.logit > 0))
        return true;
    fw_lead lead = fw_lead_from_points(best.points);
    if (!follow(self, &lead, OPEN_EYES, NO_FACE))
        return false;

    /* A face that is made of many pieces is no face once it is bared. */
    if (fw_is_human_face(&best) && self->evidence < BEYOND_DOUBT) {
        if (!fw_study_face(self->ctx, self->arena, self->subject, &lead, self->best))
            return false;
        self->best->reading = best;
        self->evidence = BEYOND_DOUBT;
    }
    return true;
}

bool fw_locate_face(fw_context *ctx, fw_arena *arena, fw_subject *subject, const fw_given_landmarks *given,
                    fw_study *study) {
    fw_lead lead;
    if (lead_from_given(given, &lead))
        return fw_study_face(ctx, arena, subject, &lead, study);

    /* Most characters have eyeballs, which show the face in any pose and under anything that is worn. */
    inquiry self = {ctx, arena, subject, study, NO_FACE, {{.radius = 0}}};
    study->anatomy = NULL;
    if (!lead_from_twins(ctx, subject->surface, &lead) || !follow(&self, &lead, LIKE_A_FACE, NO_FACE))
        return false;
    if (self.evidence == BEYOND_DOUBT)
        return true;

    /* A blink or eye joints prove a face, however odd. */
    if (self.evidence < OPEN_EYES &&
        (!fw_lead_from_rig(ctx, subject->mesh, &lead) || !follow(&self, &lead, LIKE_A_FACE, LIKE_A_FACE)))
        return false;
    if (self.evidence == BEYOND_DOUBT || subject->surface->triangle_count < LEAST_TRIANGLES)
        return true;

    /* Then pictures: the usual views in clay and in colour, and if nothing has turned up, all the others. */
    FW_SCOPED_ARENA(scratch);
    fw_figure clay;
    if (!fw_figure_of(ctx, &scratch, subject->whole.mesh, &clay))
        return false;
    size_t count = fw_propose_views(&clay, self.views);
    size_t usual = fw_min_size(count, FW_USUAL_VIEWS);
    if (!search(&self, &clay, 0, usual))
        return false;
    if (self.evidence > NO_FACE)
        return true;

    fw_figure painted = clay;
    if (!fw_read_colors(ctx, &scratch, subject->mesh, subject->whole.sources, clay.triangle_count, &painted.paint) ||
        (painted.paint && !search(&self, &painted, 0, usual)))
        return false;
    return self.evidence > NO_FACE || search(&self, &painted, usual, count);
}
