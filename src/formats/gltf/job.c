#include "formats/gltf/job.h"

size_t fw_gltf_shape_rank(const fw_shape *shape, size_t vertex) {
    size_t low = 0;
    for (size_t high = shape->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (shape->vertices[middle] < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

fw_shape fw_gltf_shape_part(const fw_shape *shape, size_t first, size_t count) {
    size_t begin = fw_gltf_shape_rank(shape, first), end = fw_gltf_shape_rank(shape, first + count);
    return begin == end ? (fw_shape){.name = shape->name}
                        : (fw_shape){shape->name, end - begin, shape->vertices + begin, shape->deltas + begin};
}

bool fw_gltf_shape_changes(const fw_mesh_output *output, size_t shape, size_t first, size_t count) {
    if (output->own_shapes == output->mesh->shapes)
        return false;
    fw_shape before = fw_gltf_shape_part(&output->mesh->shapes[shape], first, count);
    fw_shape after = fw_gltf_shape_part(&output->own_shapes[shape], first, count);
    bool is_same = before.count == after.count;
    for (size_t i = 0; is_same && i < before.count; i++)
        is_same = before.vertices[i] == after.vertices[i] && fw_equal(before.deltas[i], after.deltas[i]);
    return !is_same;
}

bool fw_gltf_is_turned(const fw_gltf_block *before, const fw_gltf_block *after) {
    size_t count = before->to_world == after->to_world ? 0 : before->is_skinned ? before->count : 1;
    for (size_t v = 0; v < count; v++)
        if (!fw_mat3_equal(&before->to_world[v], &after->to_world[v]))
            return true;
    return false;
}

fw_vec3 fw_gltf_to_local(fw_context *ctx, const fw_gltf_block *block, size_t vertex, fw_vec3 motion) {
    fw_mat3 inverse;
    if (fw_mat3_invert(fw_gltf_to_world(block, vertex), &inverse))
        return fw_mat3_apply(&inverse, motion);
    fw_warn(ctx, "collapsed_node", "vertices under a node or joint with a scale of 0 were not moved");
    return (fw_vec3){0};
}
