/* A caller's word on how some groups of a mesh move, in place of what their geometry suggests. */
#ifndef FW_ATTACHMENTS_PARTS_H
#define FW_ATTACHMENTS_PARTS_H

#include "mesh/mesh.h"

typedef enum fw_part_rule {
    FW_PART_RIGID, /* the one pose that is nearest to its own motion */
    FW_PART_STILL,
    FW_PART_UPPER_JAW,
    FW_PART_LOWER_JAW,
    FW_PART_SKIN /* follows the skin under it, as a beard does */
} fw_part_rule;

typedef struct fw_group_rule {
    const char *group;
    fw_part_rule rule;
} fw_group_rule;

/* It never changes, so threads can share it. */
typedef struct fw_ruled_parts fw_ruled_parts;

/* Of two groups that share a vertex, the later counts. Fails for a group that the mesh lacks, and for a jaw on a mesh
 * with no face. Borrows the mesh. */
fw_ruled_parts *fw_prepare_parts(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_group_rule *rules,
                                 size_t count);

/* Replaces the motions of those groups. There is one motion a vertex. */
bool fw_move_parts(fw_context *ctx, const fw_ruled_parts *parts, fw_vec3 *motions);

#endif
