#include "transfer/carrier.h"

#include "numeric/matrix.h"

/* Motions below this share of an eye span are a fit's rounding. */
#define STILLNESS 1e-9

fw_vec3 fw_carry_motion(const fw_carrier *carrier, fw_vec3 motion) {
    const fw_correspondence *map = carrier->map;
    if (fw_length(motion) < STILLNESS * map->source.anatomy->size)
        return fw_vec(0, 0, 0);
    fw_vec3 plain = fw_scale(fw_pose_direction(&map->source_to_frame, motion), 1 / map->target.to_frame.scale);
    return fw_add_scaled(plain, fw_sub(fw_mat3_apply(&map->proportions.wide[carrier->node], plain), plain),
                         carrier->adapt);
}

fw_pose fw_carry_pose(const fw_carrier *carrier, const fw_pose *pose, const fw_vec3 pivots[2]) {
    fw_vec3 shift = fw_carry_motion(carrier, fw_pose_motion(pose, pivots[FW_SOURCE]));
    fw_pose carried = {fw_mat3_identity(), 1, pivots[FW_TARGET], fw_add(pivots[FW_TARGET], shift)};
    double turn2 = 0;
    for (size_t k = 0; k < 3; k++)
        turn2 += fw_distance2(pose->rotation.rows[k], carried.rotation.rows[k]);
    if (turn2 < STILLNESS * STILLNESS)
        return (fw_pose){.rotation = carried.rotation, .scale = 1, .to_centre = shift};
    const fw_mat3 *axes = &carrier->map->source_to_frame.rotation;
    fw_mat3 turned = fw_mat3_multiply(axes, &pose->rotation);
    for (size_t k = 0; k < 3; k++)
        carried.rotation.rows[k] = fw_mat3_apply(axes, turned.rows[k]);
    return carried;
}
