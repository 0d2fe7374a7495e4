/* Showing pictures of a figure to the face networks. */
#ifndef FW_LANDMARKS_READING_H
#define FW_LANDMARKS_READING_H

#include "landmarks/networks.h"
#include "mesh/shading.h"

/* Room for the pictures and the networks. One thread at a time. */
typedef struct fw_reader {
    fw_raster *glimpse, *portrait; /* for the detector and the landmarker */
    float *workspace;
    size_t runs;
} fw_reader;

/* What the landmarker makes of one view. */
typedef struct fw_reading {
    fw_camera camera;
    double logit;  /* −INFINITY if nothing was read */
    double misfit; /* how far the points lie before or behind the surface, typically, in radii of the view */
    fw_vec3 points[FW_FACE_POINTS];
} fw_reading;

bool fw_reader_create(fw_context *ctx, fw_arena *arena, fw_reader *reader);

/* Turns the camera to the likeliest face in its view, and gives the detector's logit for that. */
bool fw_detect_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_camera *camera, double *logit);

/* Reads the view of the reading's camera. */
bool fw_read_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_reading *reading);

/* Reads, and moves the camera, until it looks squarely at the face or there proves to be none. */
bool fw_settle_on_face(fw_context *ctx, fw_reader *reader, const fw_figure *figure, fw_reading *reading);

/* The camera that frames the mean face, once that is in this pose. */
fw_camera fw_camera_on(const fw_pose *pose);

#endif
