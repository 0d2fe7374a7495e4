/* The landmarks of two heads: those that were given, and those that must be found. */
#ifndef FW_OPS_PAIRING_H
#define FW_OPS_PAIRING_H

#include "landmarks/landmarks.h"
#include "ops/op.h"
#include "registration/head.h"

/* True if each item has one of the 68 names, and no two the same. Such a list needs no partner of its length. */
bool fw_has_standard_names(const fw_landmark_list *list);

/* Finds a mesh's 68 landmarks, or takes them from the mesh cache. `given` is empty, has standard names, or is all 68 in
 * their order; any other list is an error. The operation's `held` keeps the result. */
const fw_landmarks *fw_op_find_landmarks(fw_op *op, const fw_input_mesh *input, const fw_landmark_list *given);

/* Each array has the source first. */
typedef struct fw_pairing {
    const fw_input_mesh *inputs[2];
    fw_landmark_list lists[2]; /* as given, and then as used */
    const char *fields[2];     /* that hold those lists */
    bool prefers_overlap;      /* meshes that lie on each other get no landmarks, though they have faces */
    bool needs_faces;          /* meshes with no face are not tried as overlapping ones */

    fw_marked_mesh meshes[2]; /* the result, with lists[0].count landmarks each */
    fw_face_hint hints[2];
    const fw_landmarks *found[2];  /* NULL for a list that was used as it was given */
    const fw_input_mesh *faceless; /* the mesh in which no face was found, if that left them with no landmarks */
} fw_pairing;

/* A list that is absent is found, and a partial one with standard names is completed. Notes them as settings. */
bool fw_op_pair_heads(fw_op *op, fw_pairing *pairing);

/* Stands for the meshes and their landmarks. */
void fw_hash_pairing(fw_hasher *hasher, const fw_pairing *pairing);

/* Follows a failed fit of meshes that were taken to overlap for want of a face, and says so. Returns false. */
bool fw_fail_for_lack_of_landmarks(fw_context *ctx, const fw_pairing *pairing);

#endif
