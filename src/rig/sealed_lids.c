/* Such an eye is of one sheet with its lids. The upper lid slides down over a blurred copy of the skin, and the eye
 * folds up ahead of it, into the line where the lids meet. Lengths are in eye spans. */
#include "rig/sealed_lids.h"

#include "base/buffer.h"
#include "base/classes.h"
#include "formats/colors.h"
#include "mesh/excerpt.h"
#include "rig/eye_outline.h"

/* An eye that is less tall is shut. It then keeps only a hint of each motion. */
#define LEAST_HEIGHT 0.04
#define SHUT_SHARE 0.15
/* What is seen in an eye is a socket if it lies this far behind the lids. */
#define SOCKET_DEPTH 0.1
#define CARD_HEIGHT 0.05
/* Landmarks may miss a rim by this much, and none of the eye may be left to show. */
#define RIM_MARGIN 0.012
#define MOST_OVERHANG 0.05
/* Over this, the lids' motion gives way to that of the rest of the face. */
#define FADE 0.06
/* How much skin a lid draws on, in heights of the eye. The upper one stops at the brow. */
#define UPPER_REACH 1.1
#define LOWER_REACH 0.8
/* The width of the blur, in heights of the eye: enough to level a rim and a fold, and keep the ball. */
#define BLUR 0.3
/* How much of its relief a shut lid loses. */
#define IRONING 0.75
/* The groove in which shut lids meet. */
#define SEAM_WIDTH 0.008
#define SEAM_DEPTH 0.008
/* Skin between these depths behind the blurred copy is less and less of the face. */
#define NEAR_DEPTH 0.12
#define FAR_DEPTH 0.25

enum {
    GRID = 48,
    RIM_SAMPLES = 12,
    ENOUGH_TRIANGLES = 30000
};

/* Each rim rises by a share of the eye's height, and the iris goes outward by a share of its width. */
typedef struct lid_motion {
    const char *stem;
    double upper, lower, outward;
    bool shuts;
} lid_motion;

static const lid_motion MOTIONS[] = {
    {"eyeBlink", -0.88, 0.1, 0, true},  {"eyeLookDown", -0.35, -0.15, 0, false}, {"eyeLookUp", 0.2, 0.12, 0, false},
    {"eyeLookIn", 0, 0, -0.13, false},  {"eyeLookOut", 0, 0, 0.13, false},       {"eyeSquint", -0.08, 0.26, 0, false},
    {"eyeWide", 0.25, -0.04, 0, false},
};

typedef struct lid_vertex {
    uint32_t vertex;
    fw_vec3 place;
} lid_vertex;

typedef struct eye {
    fw_eye_outline outline;
    fw_eye_outline folded; /* around all triangles that have any of the eye on them */
    bool is_open;
    double height;
    double reaches[2]; /* how much skin the lower lid and the upper draw on */
    fw_box box;        /* in x and y, of all that moves */
    double depths[GRID][GRID];
    size_t count; /* 0 unless it is sealed */
    const lid_vertex *vertices;
} eye;

struct fw_sealed_lids {
    fw_face_frame frame;
    eye eyes[2];
};

static double blurred_depth(const eye *self, double x, double y) {
    double u = fw_clamp((x - self->box.min.x) / (self->box.max.x - self->box.min.x), 0, 1) * (GRID - 1);
    double v = fw_clamp((y - self->box.min.y) / (self->box.max.y - self->box.min.y), 0, 1) * (GRID - 1);
    size_t i = fw_min_size((size_t)u, GRID - 2), j = fw_min_size((size_t)v, GRID - 2);
    u -= (double)i;
    v -= (double)j;
    return (1 - u) * ((1 - v) * self->depths[i][j] + v * self->depths[i][j + 1]) +
           u * ((1 - v) * self->depths[i + 1][j] + v * self->depths[i + 1][j + 1]);
}

/* The skin around the eyes, and what else is there. */
typedef struct survey {
    const fw_mesh *mesh;
    fw_excerpt part;
    uint32_t *pieces; /* for each of its vertices */
    uint32_t skin;
    fw_front_view of_skin;
    bool has_read_paint;
    fw_figure painted; /* the skin */
} survey;

static bool is_of_skin(const void *argument, uint32_t vertex) {
    const survey *self = argument;
    return self->pieces[vertex] == self->skin;
}

static bool survey_eyes(fw_context *ctx, fw_arena *arena, const fw_landmarks *landmarks, survey *self) {
    const fw_face_frame *frame = &landmarks->frame;
    if (!fw_excerpt_mesh(ctx, arena, self->mesh, frame->origin, 0.7 * frame->span, ENOUGH_TRIANGLES, &self->part))
        return false;
    const fw_mesh *mesh = self->part.mesh;
    self->pieces = fw_first_equal_points(ctx, arena, mesh->positions, mesh->vertex_count);
    const fw_bvh *bvh =
        self->pieces ? fw_bvh_build(ctx, arena, mesh->positions, mesh->corners, mesh->face_count) : NULL;
    if (!bvh)
        return false;
    for (size_t c = 0; c < mesh->corner_count; c++)
        fw_sets_join(self->pieces, mesh->corners[c], mesh->corners[c - c % 3]);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        self->pieces[v] = fw_sets_find(self->pieces, v);
    fw_match nose = fw_bvh_closest(bvh, landmarks->points[FW_NOSE_TIP - 1].location.position);
    self->skin = nose.triangle == FW_NONE ? FW_NONE : self->pieces[nose.anchor.vertices[0]];
    self->of_skin = (fw_front_view){frame, bvh, is_of_skin, self};
    return true;
}

static bool is_loose(const void *argument, uint32_t vertex) {
    return !is_of_skin(argument, vertex);
}

/* An eyeball may lie behind a film that is joined to the lids. Glasses stand farther off than a painted card does. */
static bool has_eyeball_at(const survey *around, fw_vec3 place) {
    const fw_face_frame *frame = around->of_skin.frame;
    fw_ray ray = {fw_from_face(frame, fw_add(place, fw_vec(0, 0, CARD_HEIGHT))), fw_scale(frame->forward, -frame->span),
                  is_loose, around};
    return fw_bvh_trace(around->of_skin.bvh, &ray).distance < CARD_HEIGHT + SOCKET_DEPTH;
}

static bool is_sealed(const survey *around, const eye *self) {
    for (size_t i = 0; i < 5; i++) {
        double x = self->outline.corners[0].x +
                   (0.3 + 0.1 * (double)i) * (self->outline.corners[1].x - self->outline.corners[0].x);
        double top = fw_rim_height(&self->outline, true, x), bottom = fw_rim_height(&self->outline, false, x);
        fw_vec3 middle = fw_vec(x, (top + bottom) / 2, fw_look_at(&around->of_skin, x, (top + bottom) / 2).z);
        double lids = fw_min(fw_look_at(&around->of_skin, x, top + RIM_MARGIN).z,
                             fw_look_at(&around->of_skin, x, bottom - RIM_MARGIN).z);
        if (!(middle.z > lids - SOCKET_DEPTH) || has_eyeball_at(around, middle) ||
            has_eyeball_at(around, fw_vec(x, middle.y, lids)))
            return false;
    }
    return true;
}

/* Along the first axis, which it writes as the second, so that twice over it blurs both ways. */
static void blur_and_transpose(double values[GRID][GRID], double sigma) {
    double blurred[GRID][GRID] = {{0}};
    for (int i = 0; i < GRID; i++) {
        /* A window that is even about its middle keeps a slope as it is. */
        int reach = (int)fw_min(2.5 * sigma, fw_min(i, GRID - 1 - i));
        double total = 0;
        for (int offset = -reach; offset <= reach; offset++) {
            double weight = exp(-offset * offset / (2 * sigma * sigma));
            total += weight;
            for (size_t j = 0; j < GRID; j++)
                blurred[j][i] += weight * values[i + offset][j];
        }
        for (size_t j = 0; j < GRID; j++)
            blurred[j][i] /= total;
    }
    memcpy(values, blurred, sizeof blurred);
}

static void measure_depths(const survey *around, eye *self) {
    fw_vec3 step = fw_scale(fw_sub(self->box.max, self->box.min), 1.0 / (GRID - 1));
    double deepest = fw_min(self->outline.corners[0].z, self->outline.corners[1].z) - FAR_DEPTH;
    for (size_t i = 0; i < GRID; i++)
        for (size_t j = 0; j < GRID; j++)
            self->depths[i][j] = fw_max(
                fw_look_at(&around->of_skin, self->box.min.x + step.x * (double)i, self->box.min.y + step.y * (double)j)
                    .z,
                deepest);
    blur_and_transpose(self->depths, BLUR * self->height / step.x / 2);
    blur_and_transpose(self->depths, BLUR * self->height / step.y);
}

/* Textures are dear to decode, so this waits for an eye that is sealed. */
static bool read_paint(fw_context *ctx, fw_arena *arena, survey *self) {
    const fw_mesh *mesh = self->part.mesh;
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->corner_count);
    uint32_t *sources = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->face_count);
    if (!triangles || !sources)
        return false;
    size_t count = 0;
    for (size_t t = 0; t < mesh->face_count; t++) {
        memcpy(triangles + 3 * count, mesh->corners + 3 * t, 3 * sizeof *triangles);
        sources[count] = self->part.sources[t];
        count += is_of_skin(self, mesh->corners[3 * t]);
    }
    self->has_read_paint = true;
    self->painted = (fw_figure){mesh->vertex_count, count, mesh->positions, triangles, NULL, NULL};
    return fw_read_colors(ctx, arena, self->mesh, sources, count, &self->painted.paint);
}

/* How far the triangles under a rim reach beyond it, on average. */
static double measure_overhang(const survey *around, const fw_eye_outline *outline, bool is_upper) {
    double sum = 0;
    for (size_t i = 1; i <= RIM_SAMPLES; i++) {
        double x =
            outline->corners[0].x + (outline->corners[1].x - outline->corners[0].x) * (double)i / (RIM_SAMPLES + 1);
        fw_sight seen = fw_look_at(&around->of_skin, x, fw_rim_height(outline, is_upper, x));
        double most = 0;
        for (size_t k = 0; seen.side != FW_HIT_NOTHING && k < 3; k++) {
            fw_vec3 place = fw_to_face(around->of_skin.frame, around->part.mesh->positions[seen.anchor.vertices[k]]);
            most = fw_max(most, (is_upper ? 1 : -1) * (place.y - fw_rim_height(outline, is_upper, place.x)));
        }
        sum += most;
    }
    return fw_min(sum / RIM_SAMPLES, MOST_OVERHANG);
}

static bool outline_eye(fw_context *ctx, const survey *around, double brow, eye *self) {
    fw_eye_outline *outline = &self->outline;
    bool is_painted = around->painted.paint;
    fw_eye_findings found;
    if (!fw_fit_outline(ctx, &(fw_eye_view){around->of_skin, is_painted ? &around->painted : NULL}, outline, &found))
        return false;
    self->is_open = !found.is_shut && fw_eye_height(outline) > LEAST_HEIGHT;

    /* Without paint, it does not show which triangles were the eye's. Some skin must be left to make the lid of. */
    double middle = (outline->corners[0].x + outline->corners[1].x) / 2;
    double bare = fw_min(found.bare_lid, brow - fw_rim_height(outline, true, middle));
    double overhang = is_painted ? measure_overhang(around, outline, true) : 0;
    double margin = fw_max(RIM_MARGIN, fw_min(overhang, bare / 3));
    self->folded = fw_widen_outline(*outline, margin,
                                    fw_max(RIM_MARGIN / 4, is_painted ? measure_overhang(around, outline, false) : 0));
    self->height = fw_max(fw_eye_height(&self->folded), LEAST_HEIGHT);
    double top = fw_rim_height(&self->folded, true, middle), bottom = fw_rim_height(&self->folded, false, middle);
    self->reaches[0] = LOWER_REACH * self->height;
    self->reaches[1] = fw_clamp(bare - margin - overhang, RIM_MARGIN, UPPER_REACH * self->height);

    self->box = fw_box_around(self->folded.corners, 2);
    self->box.min = fw_vec(self->box.min.x - FADE, fw_min(self->box.min.y, bottom) - self->reaches[0] - FADE, 0);
    self->box.max = fw_vec(self->box.max.x + FADE, fw_max(self->box.max.y, top) + self->reaches[1] + FADE, 0);
    return true;
}

static bool list_vertices(fw_context *ctx, fw_arena *arena, const survey *around, eye *self) {
    FW_SCOPED_BUFFER(list, ctx);
    for (uint32_t v = 0; v < around->mesh->vertex_count; v++) {
        uint32_t own = around->part.vertex_of[v];
        if (own == FW_NONE || !is_of_skin(around, own))
            continue;
        fw_vec3 place = fw_to_face(around->of_skin.frame, around->mesh->positions[v]);
        if (fw_box_distance2(&self->box, fw_vec(place.x, place.y, self->box.min.z)) == 0)
            fw_buffer_append(&list, &(lid_vertex){v, place}, sizeof(lid_vertex));
    }
    self->count = list.size / sizeof(lid_vertex);
    self->vertices = fw_buffer_keep(ctx, &list, arena);
    return self->vertices != NULL;
}

const fw_sealed_lids *fw_find_sealed_lids(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                          const fw_landmarks *landmarks) {
    FW_SCOPED_ARENA(scratch);
    fw_sealed_lids *self = FW_NEW(ctx, arena, fw_sealed_lids, 1);
    survey around = {.mesh = mesh};
    if (!self || !survey_eyes(ctx, &scratch, landmarks, &around))
        return NULL;
    self->frame = landmarks->frame;
    for (size_t side = 0; side < 2; side++) {
        const fw_landmark *marks = landmarks->points + FW_EYE_POINTS + side * FW_POINTS_PER_EYE;
        fw_vec3 points[FW_POINTS_PER_EYE];
        for (size_t k = 0; k < FW_POINTS_PER_EYE; k++)
            points[k] = fw_to_face(&self->frame, marks[k].location.position);
        eye *own = &self->eyes[side];
        if (!(points[3].x - points[0].x > LEAST_HEIGHT))
            continue;
        own->outline = fw_outline_through(points);
        if (!is_sealed(&around, own))
            continue;

        const fw_landmark *brow =
            &landmarks->points[FW_BROW_POINTS + side * FW_POINTS_PER_BROW + FW_POINTS_PER_BROW / 2];
        if ((!around.has_read_paint && !read_paint(ctx, &scratch, &around)) ||
            !outline_eye(ctx, &around, fw_to_face(&self->frame, brow->location.position).y, own) ||
            !list_vertices(ctx, arena, &around, own))
            return NULL;
        measure_depths(&around, own);
    }
    return self;
}

static fw_vec3 motion_at(const eye *self, fw_vec3 place, const lid_motion *wanted, double leftward) {
    const fw_eye_outline *outline = wanted->shuts ? &self->folded : &self->outline;
    double bottom = fw_rim_height(outline, false, place.x);
    double height = fw_max(fw_rim_height(outline, true, place.x) - bottom, 1e-9);
    double above = fw_max(place.y - bottom - height, 0), below = fw_max(bottom - place.y, 0);
    double up = fw_clamp((place.y - bottom) / height, 0, 1);
    double on_lid = pow(fw_max(1 - above / self->reaches[1] - below / self->reaches[0], 0), 2);

    /* Across the face. What folds up beyond the eye itself comes to the same line. */
    double rises[2] = {wanted->lower * height, wanted->upper * height};
    if (wanted->shuts) {
        double own_bottom = fw_rim_height(&self->outline, false, place.x);
        rises[0] = own_bottom + wanted->lower * (fw_rim_height(&self->outline, true, place.x) - own_bottom) - bottom;
        rises[1] = rises[0] + (wanted->upper - wanted->lower) * height;
    }
    double width = outline->corners[1].x - outline->corners[0].x;
    fw_vec3 motion = fw_vec(leftward * width * sin(M_PI * fw_share_across(outline, place.x)) * on_lid * on_lid,
                            (rises[0] + up * (rises[1] - rises[0])) * on_lid, 0);

    /* In depth, so as to stay on it. */
    double depth = blurred_depth(self, place.x, place.y);
    motion.z = blurred_depth(self, place.x + motion.x, place.y + motion.y) - depth;

    /* A stretched lid loses its folds. The eye loses all relief, which would stand on edge once it is folded up. */
    double closure = (wanted->shuts ? 1 : fw_max(-wanted->upper, 0)) * fw_smoothstep(1.5 * height / self->height);
    double at_rims = exp(-(above + below) / SEAM_WIDTH);
    double ironing = fw_max(at_rims, IRONING * up * fw_smoothstep(2 * on_lid));
    motion.z += closure * (ironing * (depth - place.z) - at_rims * SEAM_DEPTH);
    return motion;
}

/* From 1 on the lids to 0 at the sides of the box. */
static double share_at(const eye *self, fw_vec3 place) {
    double inside = fw_min(fw_min(place.x - self->box.min.x, self->box.max.x - place.x),
                           fw_min(place.y - self->box.min.y, self->box.max.y - place.y));
    return fw_ramp(inside, 0, FADE) * fw_ramp(blurred_depth(self, place.x, place.y) - place.z, FAR_DEPTH, NEAR_DEPTH);
}

bool fw_move_sealed_lids(const fw_sealed_lids *lids, const char *shape, fw_vec3 *deltas) {
    for (size_t i = 0; i < 2 * FW_LENGTH(MOTIONS); i++) {
        size_t side = i % 2, size = strlen(MOTIONS[i / 2].stem);
        const eye *self = &lids->eyes[side];
        if (strncmp(shape, MOTIONS[i / 2].stem, size) != 0 ||
            strcmp(shape + size, side == FW_LEFT ? "Left" : "Right") != 0)
            continue;
        for (const lid_vertex *at = self->vertices; at < self->vertices + self->count; at++) {
            fw_vec3 motion =
                motion_at(self, at->place, &MOTIONS[i / 2], (side == FW_LEFT ? 1 : -1) * MOTIONS[i / 2].outward);
            motion =
                fw_scale(fw_face_direction(&lids->frame, motion), lids->frame.span * (self->is_open ? 1 : SHUT_SHARE));
            deltas[at->vertex] =
                fw_add_scaled(deltas[at->vertex], fw_sub(motion, deltas[at->vertex]), share_at(self, at->place));
        }
        return self->is_open;
    }
    return false;
}
