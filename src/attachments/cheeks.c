#include "attachments/cheeks.h"

#include "base/buffer.h"

/* In eye spans. A lip may rightly go behind the teeth, so the cheeks begin this far from the slit. A
 * cartoon's small mouth has next to no lips. */
#define LIP_WIDTH 0.17
#define CHEEK_REACH 0.55
/* A tooth that stands out less than the first length is not seen, and none stands out more than the second. */
#define LEAST_PIERCING 0.01
#define MOST_PIERCING 0.08
/* The skin over the teeth is this thick, and they are looked for this far in front of it. */
#define SKIN_THICKNESS 0.015
#define UNDERBITE_REACH 0.2

enum {
    MAX_NODES = 400
};

struct fw_cheeks {
    const fw_anatomy *anatomy;
    const uint32_t *nodes;
    size_t count;
};

static bool is_cheek(const fw_anatomy *anatomy, size_t node) {
    fw_vec3 place = fw_place_of_node(anatomy, node);
    if (!(anatomy->on_head[node] > 0) || anatomy->mouth[node].role != FW_MOUTH_OUTSIDE ||
        fw_distance(place, anatomy->mouth_centre) > CHEEK_REACH)
        return false;
    for (size_t i = 0; i < FW_RIM_POINTS; i++)
        if (fw_distance(place, fw_place_of_anchor(anatomy, &anatomy->lips.upper[i])) <
            LIP_WIDTH * pow(anatomy->mouth_scale, 4))
            return false;
    return fw_faces_outward(anatomy, node);
}

fw_cheeks *fw_find_cheeks(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy) {
    FW_SCOPED_BUFFER(nodes, ctx);
    fw_cheeks *self = FW_NEW(ctx, arena, fw_cheeks, 1);
    for (uint32_t n = 0; anatomy->lips.is_found && n < anatomy->surface->node_count; n++)
        if (is_cheek(anatomy, n))
            fw_buffer_append(&nodes, &n, sizeof n);
    if (!self)
        return NULL;
    *self = (fw_cheeks){.anatomy = anatomy, .count = nodes.size / sizeof(uint32_t)};
    self->nodes = fw_buffer_keep(ctx, &nodes, arena);
    return self->nodes ? self : NULL;
}

typedef struct row {
    const fw_anatomy *anatomy;
    float jaw_share;
} row;

static bool is_of_row(const void *argument, uint32_t node) {
    const row *self = argument;
    return self->anatomy->mouth[node].role == FW_MOUTH_TEETH && self->anatomy->mouth[node].jaw_share == self->jaw_share;
}

/* A row is rigid, so the skin is brought to where that is at rest, and the tree of the rest pose serves. */
uint32_t fw_find_pierced_cheek(const fw_cheeks *cheeks, const fw_vec3 *motions) {
    const fw_anatomy *anatomy = cheeks->anatomy;
    const fw_vec3 *positions = anatomy->surface->positions;
    for (size_t jaw = 0; jaw < 2 && anatomy->teeth[jaw].count > 0; jaw++) {
        fw_pose pose = fw_bone_pose(&anatomy->teeth[jaw], positions, motions);
        fw_pose back = fw_pose_inverse(&pose);
        for (size_t i = 0; i < cheeks->count; i += fw_divide_up(cheeks->count, MAX_NODES)) {
            uint32_t node = cheeks->nodes[i];
            fw_vec3 point = fw_pose_point(&back, fw_add(positions[node], motions[node]));
            if (fw_distance(point, positions[node]) < 2 * LEAST_PIERCING * anatomy->size)
                continue;
            fw_vec3 outward = fw_scale(fw_outward_normal(anatomy->pieces, node), anatomy->size);
            fw_ray ray = {fw_add_scaled(point, outward, LEAST_PIERCING), outward, is_of_row,
                          &(row){anatomy, (float)jaw}};
            if (fw_bvh_trace(anatomy->surface->bvh, &ray).distance < MOST_PIERCING)
                return node;
        }
    }
    return FW_NONE;
}

static bool is_of_lower_jaw(const void *argument, uint32_t node) {
    const fw_mouth_node *own = &((const fw_anatomy *)argument)->mouth[node];
    return own->role >= FW_MOUTH_LINING && own->jaw_share > 0.9F;
}

/* How far in front of a point the lower jaw at rest reaches. It is negative behind the point. */
static double lead_of_jaw(const fw_anatomy *anatomy, fw_vec3 point, fw_vec3 forward) {
    fw_ray ray = {fw_add_scaled(point, forward, UNDERBITE_REACH * anatomy->size), fw_scale(forward, -1),
                  is_of_lower_jaw, anatomy};
    return UNDERBITE_REACH * anatomy->size - fw_bvh_trace(anatomy->surface->bvh, &ray).distance;
}

double fw_measure_underbite(const fw_cheeks *cheeks, const fw_pose *jaw, const fw_vec3 *motions) {
    const fw_anatomy *anatomy = cheeks->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    fw_pose back = fw_pose_inverse(jaw);
    fw_vec3 forward = fw_mat3_apply(&back.rotation, anatomy->face.frame.forward);
    double most = 0;
    for (size_t i = 0; i < cheeks->count; i += fw_divide_up(cheeks->count, MAX_NODES)) {
        uint32_t node = cheeks->nodes[i];
        if (anatomy->mouth[node].jaw_share < 0.9F ||
            fw_dot(fw_outward_normal(anatomy->pieces, node), anatomy->face.frame.forward) < 0.3)
            continue;

        /* What lies close under the skin at rest may stay as close. */
        double allowed = fw_max(lead_of_jaw(anatomy, skin->positions[node], anatomy->face.frame.forward),
                                -SKIN_THICKNESS * anatomy->size);
        most = fw_max(
            most, lead_of_jaw(anatomy, fw_pose_point(&back, fw_add(skin->positions[node], motions[node])), forward) -
                      allowed);
    }
    return most;
}
