#include "landmarks/views.h"

#include <assert.h>

#include "numeric/linear_algebra.h"

/* A view takes in this much more than the part that it is meant to show. */
#define MARGIN 1.2
/* Views that are turned by less than about 20° from one another show the detector the same. */
#define ALIKE_COSINE 0.94

enum {
    SAMPLES = 2048,
    TIPS = 6
};

/* The shares of a figure's height that hold the face: of a body, a head and a bust. */
static const double SHARES[] = {0.22, 1, 0.5};

typedef struct proposal {
    fw_vec3 samples[SAMPLES]; /* spread as the triangles are, so a floor or a stray vertex counts for little */
    fw_camera *views;
    size_t count;
} proposal;

static void add_view(proposal *self, fw_vec3 up, fw_vec3 forward, fw_vec3 centre, double radius) {
    fw_camera view = {{{fw_cross(up, forward), up, forward}}, centre, radius, INFINITY};
    for (const fw_camera *other = self->views; other < self->views + self->count; other++)
        if (fw_dot(other->axes.rows[1], up) > ALIKE_COSINE && fw_dot(other->axes.rows[2], forward) > ALIKE_COSINE &&
            fabs(other->radius - radius) < 0.2 * radius && fw_length(fw_to_view(other, centre)) < 0.3)
            return;
    assert(self->count < FW_MAX_VIEWS);
    if (isnormal(radius))
        self->views[self->count++] = view;
}

/* The box, in a camera's view, of the samples above some height. */
static fw_box box_above(const proposal *self, const fw_camera *camera, double height) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < SAMPLES; i++) {
        fw_vec3 place = fw_to_view(camera, self->samples[i]);
        if (place.y >= height)
            fw_box_include(&box, place);
    }
    return box;
}

/* The top of the figure at each size. */
static void add_tops(proposal *self, fw_vec3 up, fw_vec3 forward) {
    fw_camera plain = {{{fw_cross(up, forward), up, forward}}, self->samples[0], 1, INFINITY};
    fw_box whole = box_above(self, &plain, -INFINITY);
    for (size_t i = 0; i < FW_LENGTH(SHARES); i++) {
        double height = SHARES[i] * (whole.max.y - whole.min.y);
        fw_box top = box_above(self, &plain, whole.max.y - height);
        fw_vec3 centre = fw_scale(fw_add(top.min, top.max), 0.5);
        add_view(self, up, forward, fw_from_view(&plain, centre), MARGIN * height / 2);
    }
}

/* Both ways along one axis as up, each with both ways along another as forward. */
static void add_four_ways(proposal *self, fw_vec3 up, fw_vec3 forward) {
    for (size_t i = 0; i < 4; i++)
        add_tops(self, fw_scale(up, i / 2 ? -1 : 1), fw_scale(forward, i % 2 ? -1 : 1));
}

/* Longest first. */
static fw_mat3 principal_axes(const proposal *self, fw_vec3 centroid) {
    fw_mat3 covariance = {0};
    for (size_t i = 0; i < SAMPLES; i++)
        fw_mat3_add_outer(&covariance, fw_sub(self->samples[i], centroid), fw_sub(self->samples[i], centroid));
    double matrix[9];
    double values[3];
    double vectors[9];
    fw_mat3 axes;
    memcpy(matrix, &covariance, sizeof matrix);
    fw_symmetric_eigen(matrix, 3, values, vectors);
    memcpy(&axes, vectors, sizeof axes);
    return axes;
}

/* A body that crouches or raises its arms has its head at one of its ends, which farthest-point sampling finds. */
static void add_tips(proposal *self, fw_vec3 centroid) {
    double distances[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        distances[i] = fw_distance(self->samples[i], centroid);
    double radius = 0;
    for (size_t round = 0; round < TIPS; round++) {
        size_t farthest = 0;
        for (size_t i = 0; i < SAMPLES; i++)
            farthest = distances[i] > distances[farthest] ? i : farthest;
        fw_vec3 tip = self->samples[farthest];
        radius = round == 0 ? 0.3 * distances[farthest] : radius;

        fw_box near = fw_box_empty();
        for (size_t i = 0; i < SAMPLES; i++) {
            double distance = fw_distance(self->samples[i], tip);
            distances[i] = fw_min(distances[i], distance);
            if (distance <= radius)
                fw_box_include(&near, self->samples[i]);
        }
        fw_vec3 centre = fw_scale(fw_add(near.min, near.max), 0.5);
        fw_vec3 up = fw_normalize(fw_sub(centre, centroid));
        fw_vec3 forward = fw_perpendicular_to(up);
        for (size_t turn = 0; turn < 4 && !fw_is_zero(up); turn++, forward = fw_cross(up, forward))
            add_view(self, up, forward, centre, radius);
    }
}

size_t fw_propose_views(const fw_figure *figure, fw_camera views[FW_MAX_VIEWS]) {
    if (figure->triangle_count == 0)
        return 0;
    proposal self = {.views = views};
    for (size_t i = 0; i < SAMPLES; i++)
        self.samples[i] = figure->positions[figure->triangles[i * 3 * figure->triangle_count / SAMPLES]];
    if (!(fw_rms_radius(self.samples, SAMPLES) > 0))
        return 0;

    /* As glTF, VRM 0 and Blender have it. */
    const fw_mat3 own = fw_mat3_identity();
    add_tops(&self, own.rows[1], own.rows[2]);
    add_tops(&self, own.rows[1], fw_scale(own.rows[2], -1));
    add_tops(&self, own.rows[2], fw_scale(own.rows[1], -1));

    /* Then all the ways to stand on the figure's axes or the file's. A body is thinnest from front to back. */
    static const size_t UP_AND_FORWARD[][2] = {{0, 2}, {1, 2}, {0, 1}, {1, 0}, {2, 1}, {2, 0}};
    fw_vec3 centroid = fw_centroid(self.samples, SAMPLES);
    const fw_mat3 principal = principal_axes(&self, centroid);
    for (size_t i = 0; i < FW_LENGTH(UP_AND_FORWARD); i++) {
        add_four_ways(&self, principal.rows[UP_AND_FORWARD[i][0]], principal.rows[UP_AND_FORWARD[i][1]]);
        add_four_ways(&self, own.rows[(UP_AND_FORWARD[i][0] + 1) % 3], own.rows[(UP_AND_FORWARD[i][1] + 1) % 3]);
    }
    add_tips(&self, centroid);
    return self.count;
}
