#include "formats/gltf/new_vertices.h"

#include <stdio.h>

#include "formats/gltf/job.h"

enum {
    JOINTS,
    WEIGHTS
};

fw_vec3 fw_gltf_local_position(const fw_gltf_surgeon *surgeon, const fw_gltf_block *block, const fw_vec3 *points,
                               fw_mix bound, const fw_new_vertex *vertex) {
    fw_mix own = {(uint32_t)(bound.from - block->first), (uint32_t)(bound.to - block->first), bound.share};
    fw_vec3 offset = fw_sub(vertex->position, fw_mix_vectors(surgeon->mesh->positions, bound));
    return fw_add(fw_mix_vectors(points, own), fw_gltf_to_local(surgeon->editor->ctx, block, own.from, offset));
}

void fw_gltf_name_influences(size_t set, size_t k, char name[static 32]) {
    snprintf(name, 32, "%s_%zu", k == WEIGHTS ? "WEIGHTS" : "JOINTS", set);
}

bool fw_gltf_read_influences(fw_gltf_surgeon *surgeon, fw_arena *arena, const fw_gltf_block *block,
                             const cJSON *attributes, fw_gltf_influences *influences) {
    *influences = (fw_gltf_influences){.vertex_count = block->count};
    for (size_t set = 0; set < FW_GLTF_MAX_INFLUENCE_SETS; influences->set_count = ++set) {
        for (size_t k = 0; k < 2; k++) {
            char name[32];
            fw_gltf_name_influences(set, k, name);
            uint32_t accessor = influences->accessors[set][k] = fw_gltf_index(attributes, name);
            if (accessor == FW_NONE)
                return true;
            influences->values[set][k] = fw_gltf_decode(&surgeon->decoder, arena, accessor, block->count, 4);
            if (!influences->values[set][k])
                return false;
        }
    }
    return true;
}

bool fw_gltf_start_influences(fw_context *ctx, fw_arena *arena, size_t set_count, size_t vertex_count,
                              fw_gltf_influences *influences) {
    *influences = (fw_gltf_influences){.set_count = set_count, .vertex_count = vertex_count};
    for (size_t i = 0; i < 2 * set_count; i++)
        if (!(influences->values[i / 2][i % 2] = FW_NEW(ctx, arena, double, 4 * vertex_count)))
            return false;
    return true;
}

void fw_gltf_mix_influences(const fw_gltf_influences *from, fw_mix mix, fw_gltf_influences *to, size_t vertex) {
    /* Add up the weights of each joint. */
    double joints[8 * FW_GLTF_MAX_INFLUENCE_SETS] = {0}, weights[FW_LENGTH(joints)] = {0};
    size_t count = 0;
    for (size_t i = 0; i < 8 * from->set_count; i++) {
        size_t set = i / 8, slot = 4 * (size_t)(i % 2 ? mix.to : mix.from) + i / 2 % 4, at = 0;
        joints[count] = from->values[set][JOINTS][slot];
        while (joints[at] != joints[count])
            at++;
        weights[at] += (i % 2 ? mix.share : 1 - mix.share) * fw_max(from->values[set][WEIGHTS][slot], 0);
        count += at == count;
    }

    /* Keep the heaviest, and have those add up to 1. */
    double total = 0;
    for (size_t i = 0; i < 4 * to->set_count; i++) {
        size_t best = 0;
        for (size_t at = 1; at < count; at++)
            best = weights[at] > weights[best] ? at : best;
        to->values[i / 4][JOINTS][4 * vertex + i % 4] = weights[best] > 0 ? joints[best] : 0;
        total += to->values[i / 4][WEIGHTS][4 * vertex + i % 4] = weights[best];
        weights[best] = 0;
    }
    for (size_t i = 0; total > 0 && i < 4 * to->set_count; i++)
        to->values[i / 4][WEIGHTS][4 * vertex + i % 4] /= total;
}

bool fw_gltf_store_influences(fw_gltf_editor *editor, fw_gltf_influences *influences) {
    FW_SCOPED_ARENA(scratch);
    size_t count = influences->vertex_count;
    uint16_t *joints = FW_NEW_UNSET(editor->ctx, &scratch, uint16_t, 4 * count);
    for (size_t set = 0; joints && set < influences->set_count; set++) {
        for (size_t i = 0; i < 4 * count; i++)
            joints[i] = (uint16_t)fw_clamp(influences->values[set][JOINTS][i], 0, UINT16_MAX);
        influences->accessors[set][JOINTS] = fw_gltf_add_joints(editor, joints, count);
        influences->accessors[set][WEIGHTS] =
            fw_gltf_add_floats(editor, influences->values[set][WEIGHTS], count, 4, FW_GLTF_FOR_VERTICES, FW_NONE);
    }
    return joints && !editor->has_failed;
}

void fw_gltf_list_triangles(const fw_surgery *surgery, const fw_new_face *face, fw_buffer *indices) {
    const fw_new_corner *corners = surgery->corners + face->first_corner;
    for (size_t c = 2; c < face->corner_count; c++)
        fw_buffer_append(indices, (uint32_t[]){corners[0].vertex, corners[c - 1].vertex, corners[c].vertex},
                         3 * sizeof(uint32_t));
}

bool fw_gltf_put_triangles(fw_gltf_editor *editor, const fw_gltf_block *block, fw_buffer *indices, cJSON *primitive) {
    if (!fw_buffer_check(editor->ctx, indices))
        return false;
    uint32_t *items = (uint32_t *)indices->data;
    size_t count = indices->size / sizeof *items;
    bool is_mirrored = fw_mat3_determinant(block->to_world) < 0;
    for (size_t i = 0; is_mirrored && i < count; i += 3) {
        uint32_t second = items[i + 1];
        items[i + 1] = items[i + 2];
        items[i + 2] = second;
    }
    fw_gltf_put_number(editor, primitive, "indices", fw_gltf_add_indices(editor, items, count));
    return !editor->has_failed;
}
