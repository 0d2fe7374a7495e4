/* Eyes and mouths that are only painted or embossed, read from a picture of the bare face. */
#ifndef FW_LANDMARKS_MARKINGS_H
#define FW_LANDMARKS_MARKINGS_H

#include "landmarks/study.h"

typedef struct fw_markings fw_markings;

const fw_markings *fw_picture_markings(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_study *study);

/* The box, in the face's x and y, of what is not the colour of skin around an eye. False if there is no such patch. */
bool fw_find_painted_eye(const fw_markings *markings, size_t side, fw_box *box);

/* The darkest line that crosses the middle of the face between two heights: its middle, and its left end. */
bool fw_find_mouth_line(const fw_markings *markings, double top, double bottom, fw_vec3 *middle, fw_vec3 *end);

#endif
