#include "formats/gltf/new_parts.h"

#include <assert.h>

#include "formats/gltf/job.h"
#include "formats/gltf/materials.h"
#include "formats/part_material.h"

typedef struct builder {
    fw_gltf_surgeon *surgeon;
    fw_gltf_editor *editor;
    const fw_gltf_instance *instance;
    const fw_gltf_block *host;

    /* For each of the instance's blocks that carries a new vertex, once that is met. */
    fw_arena *arena;
    const fw_vec3 **points;
    fw_gltf_influences *influences;
} builder;

static const fw_gltf_block *block_of(const fw_gltf_instance *instance, uint32_t vertex) {
    for (const fw_gltf_block *block = instance->blocks; block < instance->blocks + instance->block_count; block++)
        if (vertex >= block->first && vertex < block->first + block->count)
            return block;
    return NULL;
}

/* Another node's joints may be those of another skin, so the host stands in for its vertices. */
static const fw_gltf_block *find_carrier(const builder *self, const fw_new_vertex *vertex, fw_mix *bound) {
    const fw_gltf_block *block = block_of(self->instance, vertex->bound.from);
    bool is_usable = block && block->is_skinned == self->host->is_skinned;
    *bound = is_usable ? vertex->bound : fw_unmixed(self->surgeon->surgery->host);
    return is_usable ? block : self->host;
}

static bool decode_block(const builder *self, const fw_gltf_block *block) {
    size_t index = (size_t)(block - self->instance->blocks);
    if (self->points[index])
        return true;
    self->points[index] = fw_gltf_decode_vectors(&self->surgeon->decoder, self->arena, block->accessor, block->count);
    return self->points[index] &&
           fw_gltf_read_influences(self->surgeon, self->arena, block, fw_gltf_get(block->primitive, "attributes"),
                                   &self->influences[index]);
}

/* A part has an attribute only if the host has it too, as importers that merge primitives expect. */
static void put_attribute(const builder *self, cJSON *attributes, const char *name, const void *values, size_t count,
                          size_t width) {
    if (fw_gltf_attribute(self->host->primitive, name) != FW_NONE)
        fw_gltf_put_number(self->editor, attributes, name,
                           fw_gltf_add_floats(self->editor, values, count, width, FW_GLTF_FOR_VERTICES, FW_NONE));
}

static bool put_influences(const builder *self, fw_gltf_influences *influences, cJSON *attributes) {
    if (!fw_gltf_store_influences(self->editor, influences))
        return false;
    for (size_t set = 0; set < influences->set_count; set++) {
        for (size_t k = 0; k < 2; k++) {
            char name[32];
            fw_gltf_name_influences(set, k, name);
            const char *key = fw_gltf_get(fw_gltf_get(self->host->primitive, "attributes"), name)->string;
            fw_gltf_put_number(self->editor, attributes, key, influences->accessors[set][k]);
        }
    }
    return true;
}

static bool put_vertices(const builder *self, const fw_new_part *part, cJSON *attributes) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = self->editor->ctx;
    size_t count = part->vertex_count;
    fw_vec3 *positions = FW_NEW(ctx, &scratch, fw_vec3, 3 * count);
    fw_gltf_influences influences;
    if (!positions || !decode_block(self, self->host) ||
        !fw_gltf_start_influences(ctx, &scratch, self->influences[self->host - self->instance->blocks].set_count, count,
                                  &influences))
        return false;

    fw_vec3 *normals = positions + count, *zeros = normals + count;
    for (size_t i = 0; i < count; i++) {
        const fw_new_vertex *vertex = &self->surgeon->surgery->vertices[part->first_vertex + i];
        fw_mix bound;
        const fw_gltf_block *block = find_carrier(self, vertex, &bound);
        size_t index = (size_t)(block - self->instance->blocks);
        if (!decode_block(self, block))
            return false;
        fw_mix own = {(uint32_t)(bound.from - block->first), (uint32_t)(bound.to - block->first), bound.share};
        positions[i] = fw_gltf_local_position(self->surgeon, block, self->points[index], bound, vertex);
        normals[i] = fw_normalize(fw_mat3_apply_transposed(fw_gltf_to_world(block, own.from), vertex->normal));
        fw_gltf_mix_influences(&self->influences[index], own, &influences, i);
    }
    put_attribute(self, attributes, "POSITION", positions, count, 3);
    put_attribute(self, attributes, "NORMAL", normals, count, 3);
    put_attribute(self, attributes, "TEXCOORD_0", zeros, count, 2);
    return put_influences(self, &influences, attributes);
}

/* Every primitive of a mesh must have all of its morph targets. */
static bool put_targets(const builder *self, const fw_new_part *part, cJSON *primitive) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = self->editor->ctx;
    uint32_t *vertices = FW_NEW_UNSET(ctx, &scratch, uint32_t, part->vertex_count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, part->vertex_count);
    for (size_t t = 0; vertices && deltas && t < self->instance->target_count; t++) {
        uint32_t shape = self->instance->target_shapes[t];
        size_t count = 0;
        for (uint32_t i = 0; shape != FW_NONE && i < part->vertex_count; i++) {
            const fw_new_vertex *vertex = &self->surgeon->surgery->vertices[part->first_vertex + i];
            fw_vec3 delta = fw_mix_deltas(&self->surgeon->mesh->shapes[shape], vertex->like);
            if (fw_is_zero(delta))
                continue;
            fw_mix bound;
            const fw_gltf_block *block = find_carrier(self, vertex, &bound);
            vertices[count] = i;
            deltas[count++] = fw_gltf_to_local(ctx, block, bound.from - block->first, delta);
        }
        fw_gltf_put_number(
            self->editor, fw_gltf_object(self->editor, fw_gltf_array(self->editor, primitive, "targets"), NULL),
            "POSITION",
            fw_gltf_add_deltas(self->editor, &(fw_shape){NULL, count, vertices, deltas}, part->vertex_count, FW_NONE));
    }

    /* Older VRM files name them on each primitive. */
    const cJSON *names = fw_gltf_get(fw_gltf_get(self->host->primitive, "extras"), "targetNames");
    if (names)
        fw_gltf_put(self->editor, fw_gltf_object(self->editor, primitive, "extras"), "targetNames",
                    fw_gltf_copy(self->editor, names));
    return vertices && deltas;
}

static bool put_faces(const builder *self, const fw_new_part *part, cJSON *primitive) {
    FW_SCOPED_BUFFER(list, self->editor->ctx);
    const fw_surgery *surgery = self->surgeon->surgery;
    for (size_t f = part->first_face; f < part->first_face + part->face_count; f++)
        fw_gltf_list_triangles(surgery, &surgery->faces[f], &list);
    for (size_t i = 0; i < list.size / sizeof(uint32_t); i++)
        ((uint32_t *)list.data)[i] -= (uint32_t)(self->surgeon->mesh->vertex_count + part->first_vertex);
    return fw_gltf_put_triangles(self->editor, self->host, &list, primitive);
}

static void put_material(fw_gltf_editor *editor, const fw_new_part *part, cJSON *primitive) {
    fw_material material = fw_material_of_part(part);
    int index = cJSON_GetArraySize(fw_gltf_get(editor->root, "materials"));
    fw_gltf_add_materials(editor, &(fw_palette){.count = 1, .materials = &material});
    fw_gltf_put_number(editor, primitive, "material", index);

    /* VRM 0.x has a second list beside that of the materials. */
    static const char *const EMPTY[] = {"floatProperties", "vectorProperties", "textureProperties", "keywordMap",
                                        "tagMap"};
    cJSON *list = fw_gltf_get(fw_gltf_get(fw_gltf_get(editor->root, "extensions"), "VRM"), "materialProperties");
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != index)
        return;
    cJSON *entry = fw_gltf_object(editor, list, NULL);
    fw_gltf_put(editor, entry, "name", cJSON_CreateString(part->name));
    fw_gltf_put(editor, entry, "shader", cJSON_CreateString("VRM_USE_GLTFSHADER"));
    fw_gltf_put_number(editor, entry, "renderQueue", 2000);
    for (size_t i = 0; i < FW_LENGTH(EMPTY); i++)
        fw_gltf_object(editor, entry, EMPTY[i]);
}

bool fw_gltf_add_parts(fw_gltf_surgeon *surgeon, const fw_gltf_instance *instance, cJSON *mesh) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = surgeon->editor;
    const fw_surgery *surgery = surgeon->surgery;
    builder self = {surgeon,
                    editor,
                    instance,
                    block_of(instance, surgery->host),
                    &scratch,
                    FW_NEW(editor->ctx, &scratch, const fw_vec3 *, instance->block_count),
                    FW_NEW(editor->ctx, &scratch, fw_gltf_influences, instance->block_count)};
    assert(self.host);
    if (!self.points || !self.influences)
        return false;
    for (const fw_new_part *part = surgery->parts; part < surgery->parts + surgery->part_count; part++) {
        cJSON *primitive = fw_gltf_object(editor, fw_gltf_get(mesh, "primitives"), NULL);
        if (!put_vertices(&self, part, fw_gltf_object(editor, primitive, "attributes")) ||
            !put_faces(&self, part, primitive) || !put_targets(&self, part, primitive))
            return false;
        put_material(editor, part, primitive);
    }
    return !editor->has_failed;
}
