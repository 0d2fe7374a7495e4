/* Animations follow their joints: translations keep their offsets from the rest pose, and roots keep their new turn. */
#include "formats/gltf/move_joints.h"

/* What happens to the keys of a joint's translation. */
static bool change_of_translation(const fw_gltf_job *job, const fw_moved_joints *joints, uint32_t node,
                                  fw_affine *change) {
    /* Offsets grow with the whole character, so that a giant's stride is a giant's. */
    fw_mat3 before = fw_gltf_parent_world(&job->source->tree, node).linear, inverse;
    fw_mat3 after = fw_gltf_parent_world(&job->scene->tree, node).linear;
    *change = fw_affine_identity();
    if (fw_mat3_invert(&after, &inverse)) {
        fw_mat3 stretch = fw_mat3_multiply(&joints->stretch, &before);
        stretch = fw_mat3_multiply(&inverse, &stretch);
        if (fw_mat3_distance_from_identity(&stretch) > 1e-6)
            change->linear = stretch;
    }

    fw_vec3 old_rest = job->source->tree.nodes[node].local.shift, rest = job->scene->tree.nodes[node].local.shift;
    change->shift = fw_sub(rest, fw_mat3_apply(&change->linear, old_rest));
    return !fw_is_zero(change->shift) || fw_mat3_distance_from_identity(&change->linear) > 0;
}

/* Takes either the change of a translation or the turn of a rotation. */
static bool move_keys(fw_gltf_job *job, cJSON *sampler, const fw_affine *change, const double *turn) {
    FW_SCOPED_ARENA(scratch);
    uint32_t accessor = fw_gltf_index(sampler, "output");
    size_t count = 0, width = turn ? 4 : 3;
    if (accessor >= job->source->document->accessors.count)
        return true;
    double *keys = fw_gltf_count(&job->decoder, accessor, &count)
                       ? fw_gltf_decode(&job->decoder, &scratch, accessor, count, width)
                       : NULL;
    if (!keys)
        return false;

    /* A cubic spline has a slope before and after each value. */
    const char *interpolation = cJSON_GetStringValue(fw_gltf_get(sampler, "interpolation"));
    bool is_cubic = interpolation && strcmp(interpolation, "CUBICSPLINE") == 0;
    for (size_t i = 0; i < count; i++) {
        double *key = keys + i * width;
        bool is_slope = is_cubic && i % 3 != 1;
        if (turn) {
            /* Quantized rotations are further from unit length than floats may be. */
            double length = is_slope ? 1 : hypot(hypot(key[0], key[1]), hypot(key[2], key[3]));
            for (size_t k = 0; length > 0 && k < 4; k++)
                key[k] /= length;
            fw_gltf_turn_rotation(turn, key);
        } else {
            fw_vec3 value = fw_vec(key[0], key[1], key[2]);
            value = is_slope ? fw_mat3_apply(&change->linear, value) : fw_affine_apply(change, value);
            memcpy(key, value.axis, sizeof value);
        }
    }
    fw_gltf_put_number(job->editor, sampler, "output",
                       fw_gltf_add_floats(job->editor, keys, count, width, FW_GLTF_FOR_OTHER, accessor));
    return !job->editor->has_failed;
}

static bool move_channel(fw_gltf_job *job, fw_gltf_samplers *samplers, cJSON *channel, const void *argument) {
    const fw_moved_joints *joints = argument;
    const char *property = NULL;
    uint32_t node = fw_gltf_channel_item(channel, "nodes", job->source->tree.count, &property);
    if (node == FW_NONE || !job->source->tree.nodes[node].is_joint)
        return true;

    fw_affine change;
    double turn[4];
    if (strcmp(property, "translation") == 0 && change_of_translation(job, joints, node, &change))
        return move_keys(job, fw_gltf_own_sampler(job->editor, samplers, channel), &change, NULL);
    if (strcmp(property, "rotation") == 0 && fw_gltf_local_turn(job, joints, node, turn))
        return move_keys(job, fw_gltf_own_sampler(job->editor, samplers, channel), NULL, turn);
    return true;
}

bool fw_gltf_move_channels(fw_gltf_job *job, const fw_moved_joints *joints) {
    return fw_gltf_edit_channels(job, move_channel, joints);
}
