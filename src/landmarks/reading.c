#include "landmarks/reading.h"

#include <gsl/gsl_statistics_double.h>

/* In the mean face's centimetres: the view in which it fills two thirds of the picture, as the landmarker expects. */
#define PORTRAIT_CENTRE fw_vec(0, -0.57, 2.5)
#define PORTRAIT_RADIUS 13.25
/* In radii of that view: what is farther in front, such as a raised hand, is left out. */
#define PORTRAIT_FRONT 1.2
/* The side of that view, in sides of the detector's box. */
#define PORTRAIT_PER_BOX 1.5
/* A view has settled once no corner of it moves by more than this many radii. */
#define SETTLED 0.03

enum {
    MAX_ROUNDS = 8
};

bool fw_reader_create(fw_context *ctx, fw_arena *arena, fw_reader *reader) {
    size_t size = fw_max_size(FW_FACE_DETECTOR.workspace_size, FW_FACE_LANDMARKER.workspace_size);
    *reader = (fw_reader){.glimpse = fw_raster_create(ctx, arena, FW_SUPERSAMPLING * FW_DETECTOR_SIDE),
                          .portrait = fw_raster_create(ctx, arena, FW_SUPERSAMPLING * FW_LANDMARKER_SIDE),
                          .workspace = FW_NEW_UNSET(ctx, arena, float, size)};
    return reader->glimpse && reader->portrait && reader->workspace;
}

/* In the view. There are two anchors in each of 16 × 16 cells, and then six in each of 8 × 8. */
static fw_vec3 place_of_anchor(size_t anchor) {
    size_t side = anchor < 512 ? 16 : 8;
    size_t cell = anchor < 512 ? anchor / 2 : (anchor - 512) / 6;
    size_t row = cell / side;
    return fw_vec((double)(2 * (cell % side) + 1) / (double)side - 1, 1 - (double)(2 * row + 1) / (double)side, 0);
}

bool fw_detect_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_camera *camera, double *logit) {
    float *picture = reader->workspace + FW_FACE_DETECTOR.layers[0].input.offset;
    if (!fw_photograph(ctx, figure, camera, reader->glimpse, picture))
        return false;
    for (size_t i = 0; i < 3 * FW_DETECTOR_SIDE * FW_DETECTOR_SIDE; i++)
        picture[i] = 2 * picture[i] - 1;
    fw_run_network(&FW_FACE_DETECTOR, reader->workspace);
    reader->runs++;

    const float *logits = reader->workspace + FW_FACE_DETECTOR.outputs[1];
    size_t best = 0;
    for (size_t anchor = 1; anchor < FW_DETECTOR_ANCHORS; anchor++)
        best = logits[anchor] > logits[best] ? anchor : best;
    const float *box = reader->workspace + FW_FACE_DETECTOR.outputs[0] + FW_DETECTOR_NUMBERS * best;
    fw_vec3 centre = fw_add_scaled(place_of_anchor(best), fw_vec(box[0], -box[1], 0), 2.0 / FW_DETECTOR_SIDE);
    fw_vec3 across = fw_normalize(fw_vec(box[6] - box[4], box[5] - box[7], 0));
    centre.z = reader->glimpse->depths[fw_pixel_at(reader->glimpse, centre.x, centre.y)];
    *logit = isfinite(centre.z) && box[2] > 1 && !fw_is_zero(across) ? logits[best] : -INFINITY;
    if (isinf(*logit))
        return true;

    /* The new view is level with the eyes. */
    fw_vec3 right = fw_mat3_apply_transposed(&camera->axes, across);
    fw_vec3 back = camera->axes.rows[2];
    *camera = (fw_camera){{{right, fw_cross(back, right), back}},
                          fw_from_view(camera, centre),
                          camera->radius * PORTRAIT_PER_BOX * box[2] / FW_DETECTOR_SIDE,
                          PORTRAIT_FRONT};
    return true;
}

bool fw_read_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_reading *reading) {
    float *picture = reader->workspace + FW_FACE_LANDMARKER.layers[0].input.offset;
    if (!fw_photograph(ctx, figure, &reading->camera, reader->portrait, picture))
        return false;
    fw_run_network(&FW_FACE_LANDMARKER, reader->workspace);
    reader->runs++;

    double gaps[FW_FACE_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < FW_FACE_POINTS; i++) {
        const float *pixels = reader->workspace + FW_FACE_LANDMARKER.outputs[0] + 3 * i;
        fw_vec3 *point = &reading->points[i];
        *point = fw_add_scaled(fw_vec(-1, 1, 0), fw_vec(pixels[0], -pixels[1], -pixels[2]), 2.0 / FW_LANDMARKER_SIDE);
        gaps[count] = reader->portrait->depths[fw_pixel_at(reader->portrait, point->x, point->y)] - point->z;
        count += isfinite(gaps[count]) != 0;
    }
    reading->logit = count > FW_FACE_POINTS / 2 ? reader->workspace[FW_FACE_LANDMARKER.outputs[1]] : -INFINITY;

    /* The network knows depths only from one another, so they move onto the surface as a whole. */
    double shift = gsl_stats_median(gaps, 1, count);
    for (size_t i = 0; i < count; i++)
        gaps[i] = fabs(gaps[i] - shift);
    reading->misfit = gsl_stats_median(gaps, 1, count);
    for (size_t i = 0; i < FW_FACE_POINTS; i++)
        reading->points[i] = fw_from_view(&reading->camera, fw_add(reading->points[i], fw_vec(0, 0, shift)));
    return true;
}

fw_camera fw_camera_on(const fw_pose *pose) {
    fw_camera camera = {.centre = fw_pose_point(pose, PORTRAIT_CENTRE),
                        .radius = PORTRAIT_RADIUS * pose->scale,
                        .front = PORTRAIT_FRONT};
    for (size_t k = 0; k < 3; k++)
        camera.axes.rows[k] = fw_mat3_apply(&pose->rotation, fw_mat3_identity().rows[k]);
    return camera;
}

bool fw_settle_on_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_reading *reading) {
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        if (!fw_read_face(ctx, reader, figure, reading))
            return false;
        /* A face grows plainer as the view improves, so each round asks more of it. */
        if (reading->logit < fw_min(4 * (double)round - 8, 2))
            break;

        fw_pose pose = fw_procrustes(FW_MEAN_FACE, reading->points, NULL, FW_FACE_POINTS, true);
        fw_camera next = fw_camera_on(&pose);
        double change = 0;
        for (size_t i = 0; i < 4; i++) {
            fw_vec3 corner = fw_vec(i % 2 ? 0.5 : -0.5, i / 2 ? 0.5 : -0.5, 0);
            change = fw_max(change, fw_distance(corner, fw_to_view(&next, fw_from_view(&reading->camera, corner))));
        }
        if (!(change > SETTLED))
            break;
        reading->camera = next;
    }
    return true;
}
