#include "landmarks/symmetry.h"

#include <gsl/gsl_statistics_double.h>

#include "numeric/matrix.h"

/* In eye spans: the gap that four fifths of a symmetric face stay within, and one that counts only a quarter. */
#define SYMMETRIC_GAP 0.004
#define LARGE_GAP 0.03
/* Keeps the step finite where the skin is a ball or a plane, which any number of planes mirror. */
#define DAMPING 1e-2

enum {
    COLUMNS = 8,
    ROWS = 12,
    ROUNDS = 8
};

static size_t sample_face(const fw_surface *skin, const fw_face_frame *frame, fw_vec3 *samples) {
    const fw_front_view view = {.frame = frame, .bvh = skin->bvh};
    size_t count = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            fw_sight sight = fw_look_at(&view, 1.3 * ((column + 0.5) / COLUMNS - 0.5), 0.4 - 1.5 * row / ROWS);
            if (sight.z > -0.6)
                samples[count++] = fw_anchor_sample(&sight.anchor, skin->positions);
        }
    }
    return count;
}

/* Iterative closest points between the skin and its mirror image, point to plane (Chen and Medioni 1992), with
 * Geman and McClure's weights. The unknowns are those of the plane x = a + b y + c z. */
bool fw_align_with_symmetry(const fw_surface *skin, fw_face_frame *frame) {
    fw_vec3 samples[COLUMNS * ROWS];
    double gaps[COLUMNS * ROWS];
    size_t count = sample_face(skin, frame, samples);
    if (count < COLUMNS * ROWS / 4)
        return false;

    for (size_t round = 0; round < ROUNDS; round++) {
        fw_mat3 matrix = {{fw_vec(DAMPING, 0, 0), fw_vec(0, DAMPING, 0), fw_vec(0, 0, DAMPING)}};
        fw_vec3 gradient = {0};
        for (size_t i = 0; i < count; i++) {
            fw_vec3 p = fw_to_face(frame, samples[i]);
            fw_vec3 image = fw_vec(-p.x, p.y, p.z);
            fw_anchor match = fw_bvh_closest(skin->bvh, fw_from_face(frame, image)).anchor;
            fw_vec3 gap = fw_sub(fw_to_face(frame, fw_anchor_sample(&match, skin->positions)), image);
            gaps[i] = fw_length(gap);

            fw_vec3 normal = fw_normalize(fw_anchor_sample(&match, skin->normals));
            fw_vec3 n = fw_vec(fw_dot(normal, frame->left), fw_dot(normal, frame->up), fw_dot(normal, frame->forward));
            fw_vec3 slope = fw_scale(fw_vec(n.x, n.x * p.y + n.y * p.x, n.x * p.z + n.z * p.x), 2);
            double weight = pow(1 + pow(gaps[i] / LARGE_GAP, 2), -2);
            fw_mat3_add_outer(&matrix, fw_scale(slope, weight), slope);
            gradient = fw_add_scaled(gradient, slope, weight * fw_dot(n, gap));
        }

        fw_mat3 inverse;
        if (!fw_mat3_invert(&matrix, &inverse))
            return false;
        fw_vec3 plane = fw_mat3_apply(&inverse, gradient);
        frame->origin = fw_from_face(frame, fw_vec(plane.x, 0, 0));
        frame->left = fw_normalize(fw_face_direction(frame, fw_vec(1, -plane.y, -plane.z)));
        frame->up = fw_normalize(fw_cross(frame->forward, frame->left));
        frame->forward = fw_cross(frame->left, frame->up);
    }
    return gsl_stats_select(gaps, 1, count, count * 4 / 5) < SYMMETRIC_GAP;
}
