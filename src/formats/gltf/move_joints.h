/* The parts of a glTF file that follow its joints. */
#ifndef FW_FORMATS_GLTF_MOVE_JOINTS_H
#define FW_FORMATS_GLTF_MOVE_JOINTS_H

#include "formats/gltf/job.h"
#include "mesh/joints.h"

/* The turn that a root joint makes in its parent's space, as a quaternion. False for a node that makes none. */
bool fw_gltf_local_turn(const fw_gltf_job *job, const fw_moved_joints *joints, uint32_t node, double turn[4]);

/* Sets `rotation` to that rotation followed by `turn`. */
void fw_gltf_turn_rotation(const double turn[4], double rotation[4]);

/* These come after the job's scene has its new nodes. */
bool fw_gltf_move_skins(fw_gltf_job *job, const fw_moved_joints *joints, bool *has_moved);
bool fw_gltf_move_channels(fw_gltf_job *job, const fw_moved_joints *joints);
bool fw_gltf_move_vrm_offsets(fw_gltf_job *job, const fw_moved_joints *joints);

#endif
