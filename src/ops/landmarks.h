/* landmarks: find the 68 points of a face, or only read a list of points. */
#ifndef FW_OPS_LANDMARKS_H
#define FW_OPS_LANDMARKS_H

#include "formats/lists/landmark_write.h"
#include "ops/pairing.h"

typedef struct fw_landmarks_request {
    const fw_input_mesh *mesh;
    fw_landmark_list landmarks;
    bool find;
    fw_landmark_format format;
} fw_landmarks_request;

extern const fw_field FW_LANDMARKS_FIELDS[];

typedef struct fw_marks {
    size_t count;
    fw_mark *items;
    const fw_landmarks *found; /* NULL if no face was looked for. The operation's `held` keeps it */
} fw_marks;

bool fw_op_landmarks(fw_op *op, const fw_landmarks_request *request, fw_marks *marks);

#endif
