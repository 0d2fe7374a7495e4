/* A guess at the landmarks of a face that the network cannot read, from its profile, outline, cards and paint. */
#ifndef FW_LANDMARKS_CARTOON_H
#define FW_LANDMARKS_CARTOON_H

#include "landmarks/sketch.h"
#include "landmarks/study.h"

/* Builds on the pinned points of `known`, and sets the places and doubts of `guess`. */
bool fw_guess_cartoon(fw_context *ctx, const fw_mesh *mesh, const fw_study *study, const fw_sketch *known,
                      fw_sketch *guess);

#endif
