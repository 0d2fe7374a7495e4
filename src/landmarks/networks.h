/* Two networks and a mean face from Google's MediaPipe, under the Apache License 2.0. The build makes these tables from
 * the npm package @mediapipe/face_mesh. */
#ifndef FW_LANDMARKS_NETWORKS_H
#define FW_LANDMARKS_NETWORKS_H

#include "base/vec3.h"
#include "numeric/network.h"

enum {
    FW_DETECTOR_SIDE = 128,
    FW_DETECTOR_ANCHORS = 896,
    FW_DETECTOR_NUMBERS = 16,
    FW_LANDMARKER_SIDE = 192,
    FW_FACE_POINTS = 468
};

/* BlazeFace (Bazarevsky et al. 2019). It takes RGB from −1 to 1. For each anchor it gives a box's centre and size and
 * six points, eyes first, in pixels from the anchor; and then for each anchor a logit. */
extern const fw_network FW_FACE_DETECTOR;

/* Face Mesh (Kartynnik et al. 2019). It takes RGB from 0 to 1. It gives each point's column, row and depth in pixels,
 * and then the logit of there being a face. */
extern const fw_network FW_FACE_LANDMARKER;

/* In centimetres, with y up, facing +z. */
extern const fw_vec3 FW_MEAN_FACE[FW_FACE_POINTS];

#endif
