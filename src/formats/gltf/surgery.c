/* A block that is cut gets longer accessors, with the new vertices at their ends, and its primitives new indices. */
#include "formats/gltf/surgery.h"

#include "formats/gltf/job.h"
#include "formats/gltf/new_parts.h"
#include "formats/gltf/new_vertices.h"

typedef struct operation {
    fw_gltf_surgeon surgeon;
    const fw_gltf_scene *scene;
    uint32_t *places;
    size_t placed;        /* vertices so far */
    uint32_t *lengthened; /* for each accessor, the one that stands for it in the block at hand, or FW_NONE */
    uint32_t *added;      /* the new vertices of that block */
    size_t added_count;
} operation;

static bool holds(const fw_gltf_block *block, uint32_t vertex) {
    return vertex >= block->first && vertex < block->first + block->count;
}

/* Numbers a block's vertices, old and new, in the changed file. */
static void place_block(operation *self, const fw_gltf_block *block) {
    const fw_surgery *surgery = self->surgeon.surgery;
    for (size_t v = block->first; v < block->first + block->count; v++)
        self->places[v] = (uint32_t)self->placed++;
    self->added_count = 0;
    for (uint32_t i = 0; i < surgery->parts->first_vertex; i++) {
        if (!holds(block, surgery->vertices[i].like.from))
            continue;
        self->added[self->added_count++] = i;
        self->places[self->surgeon.mesh->vertex_count + i] = (uint32_t)self->placed++;
    }
}

static fw_mix mix_in(const operation *self, const fw_gltf_block *block, size_t i) {
    fw_mix like = self->surgeon.surgery->vertices[self->added[i]].like;
    return (fw_mix){(uint32_t)(like.from - block->first), (uint32_t)(like.to - block->first), like.share};
}

static uint32_t lengthen_attribute(operation *self, const fw_gltf_block *block, const cJSON *attributes,
                                   const char *name) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = self->surgeon.editor;
    uint32_t accessor = fw_gltf_index(attributes, name);
    size_t width = fw_gltf_width(editor->source, accessor), count = block->count + self->added_count;
    const double *old = fw_gltf_decode(&self->surgeon.decoder, &scratch, accessor, block->count, width);
    double *values = old ? FW_NEW_UNSET(editor->ctx, &scratch, double, count *width) : NULL;
    if (!values)
        return FW_NONE;
    memcpy(values, old, block->count * width * sizeof *values);

    bool is_position = strcmp(name, "POSITION") == 0 && width == 3;
    bool is_direction = (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0) && width >= 3;
    for (size_t i = 0; i < self->added_count; i++) {
        const fw_new_vertex *vertex = &self->surgeon.surgery->vertices[self->added[i]];
        fw_mix mix = mix_in(self, block, i);
        double *row = values + (block->count + i) * width;
        fw_mix_rows(old, width, name[0] == '_' ? fw_unmixed(fw_larger_part(mix)) : mix, row);
        if (is_position)
            *(fw_vec3 *)row = fw_gltf_local_position(&self->surgeon, block, (const fw_vec3 *)old, vertex->like, vertex);
        if (is_direction)
            *(fw_vec3 *)row = fw_normalize(*(fw_vec3 *)row);
        if (is_direction && width == 4)
            row[3] = row[3] < 0 ? -1 : 1;
    }

    /* Rounded anew, the lips would no longer meet the lining. */
    bool would_round = is_position && editor->source->meshopt;
    return fw_gltf_add_floats(editor, values, count, width, FW_GLTF_FOR_VERTICES, would_round ? FW_NONE : accessor);
}

static uint32_t lengthen_deltas(operation *self, const fw_gltf_block *block, const cJSON *target, const char *name) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = self->surgeon.editor;
    uint32_t accessor = fw_gltf_index(target, name);
    if (fw_gltf_width(editor->source, accessor) != 3)
        return lengthen_attribute(self, block, target, name);
    fw_shape old;
    if (!fw_gltf_decode_deltas(&self->surgeon.decoder, &scratch, accessor, block->count, &old))
        return FW_NONE;
    uint32_t *vertices = FW_NEW_UNSET(editor->ctx, &scratch, uint32_t, old.count + self->added_count);
    fw_vec3 *deltas = FW_NEW_UNSET(editor->ctx, &scratch, fw_vec3, old.count + self->added_count);
    if (!vertices || !deltas)
        return FW_NONE;

    size_t count = 0;
    for (size_t i = 0; i < old.count + self->added_count; i++) {
        vertices[count] = i < old.count ? old.vertices[i] : (uint32_t)(block->count + i - old.count);
        deltas[count] = i < old.count ? old.deltas[i] : fw_mix_deltas(&old, mix_in(self, block, i - old.count));
        count += !fw_is_zero(deltas[count]);
    }
    return fw_gltf_add_deltas(editor, &(fw_shape){NULL, count, vertices, deltas}, block->count + self->added_count,
                              accessor);
}

/* Joints and their weights are mixed together, so they are made ahead of the other attributes. */
static bool lengthen_influences(operation *self, const fw_gltf_block *block, const cJSON *attributes) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = self->surgeon.editor;
    fw_gltf_influences old, all;
    if (!fw_gltf_read_influences(&self->surgeon, &scratch, block, attributes, &old))
        return false;
    if (old.set_count == 0 || self->lengthened[old.accessors[0][0]] != FW_NONE)
        return true;
    if (!fw_gltf_start_influences(editor->ctx, &scratch, old.set_count, block->count + self->added_count, &all))
        return false;
    for (size_t set = 0; set < old.set_count; set++)
        for (size_t k = 0; k < 2; k++)
            memcpy(all.values[set][k], old.values[set][k], 4 * block->count * sizeof(double));
    for (size_t i = 0; i < self->added_count; i++)
        fw_gltf_mix_influences(&old, mix_in(self, block, i), &all, block->count + i);
    if (!fw_gltf_store_influences(editor, &all))
        return false;
    for (size_t set = 0; set < old.set_count; set++)
        for (size_t k = 0; k < 2; k++)
            self->lengthened[old.accessors[set][k]] = all.accessors[set][k];
    return true;
}

typedef uint32_t lengthener(operation *self, const fw_gltf_block *block, const cJSON *owner, const char *name);

static bool lengthen_all(operation *self, const fw_gltf_block *block, const cJSON *owner, lengthener *lengthen) {
    for (cJSON *member = cJSON_IsObject(owner) ? owner->child : NULL; member; member = member->next) {
        if (member != fw_gltf_get(owner, member->string) || !cJSON_IsNumber(member))
            continue;
        uint32_t *made = &self->lengthened[member->valueint];
        if (*made == FW_NONE)
            *made = lengthen(self, block, owner, member->string);
        if (*made == FW_NONE || self->surgeon.editor->has_failed)
            return false;
        cJSON_SetNumberHelper(member, *made);
    }
    return true;
}

static bool replace_faces(const operation *self, const fw_gltf_primitive *primitive, cJSON *json) {
    const fw_mesh *mesh = self->surgeon.mesh;
    const fw_surgery *surgery = self->surgeon.surgery;
    const fw_new_face *next = surgery->faces;
    while (next->old < primitive->first_face)
        next++;
    if (next->old >= primitive->first_face + primitive->face_count)
        return true;

    FW_SCOPED_BUFFER(list, self->surgeon.editor->ctx);
    for (size_t f = primitive->first_face; f < primitive->first_face + primitive->face_count; f++) {
        if (next->old != f)
            fw_buffer_append(&list, mesh->corners + 3 * f, 3 * sizeof *mesh->corners);
        for (; next->old == f; next++)
            fw_gltf_list_triangles(surgery, next, &list);
    }
    for (uint32_t *index = (uint32_t *)list.data; (char *)index < list.data + list.size; index++)
        *index = self->places[*index] - self->places[primitive->block->first];
    if (primitive->mode != FW_GLTF_TRIANGLES)
        cJSON_DeleteItemFromObjectCaseSensitive(json, "mode");
    return fw_gltf_put_triangles(self->surgeon.editor, primitive->block, &list, json);
}

static bool cut_block(operation *self, const fw_gltf_instance *instance, const fw_gltf_block *block, cJSON *mesh) {
    memset(self->lengthened, 0xff, self->scene->document->accessors.count * sizeof *self->lengthened);
    const fw_gltf_primitive *primitive = instance->primitives;
    for (cJSON *json = fw_gltf_get(mesh, "primitives")->child; json; json = json->next, primitive++) {
        const cJSON *attributes = fw_gltf_get(json, "attributes");
        if (primitive->block != block)
            continue;
        if (!lengthen_influences(self, block, attributes) || !lengthen_all(self, block, attributes, lengthen_attribute))
            return false;
        for (cJSON *target = cJSON_GetArrayItem(fw_gltf_get(json, "targets"), 0); target; target = target->next)
            if (!lengthen_all(self, block, target, lengthen_deltas))
                return false;
        if (!replace_faces(self, primitive, json))
            return false;
    }
    return true;
}

static bool check_is_shown_once(const operation *self, const fw_gltf_instance *instance) {
    for (size_t i = 0; i < self->scene->instance_count; i++)
        if (self->scene->instances[i].mesh == instance->mesh && &self->scene->instances[i] != instance)
            return fw_fail(self->surgeon.editor->ctx, FW_ERROR_UNSOLVABLE,
                           "the file shows the head's mesh in more than one place");
    return true;
}

static bool operate_on(operation *self, const fw_gltf_instance *instance, cJSON *mesh) {
    const fw_surgery *surgery = self->surgeon.surgery;
    for (const fw_gltf_block *block = instance->blocks; block < instance->blocks + instance->block_count; block++) {
        place_block(self, block);
        if (self->added_count > 0 && !(check_is_shown_once(self, instance) && cut_block(self, instance, block, mesh)))
            return false;
    }
    if (surgery->host < instance->first_vertex || surgery->host >= instance->first_vertex + instance->vertex_count)
        return true;
    for (size_t i = surgery->parts->first_vertex; i < surgery->vertex_count; i++)
        self->places[self->surgeon.mesh->vertex_count + i] = (uint32_t)self->placed++;
    return check_is_shown_once(self, instance) && fw_gltf_add_parts(&self->surgeon, instance, mesh);
}

bool fw_gltf_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, uint32_t *places,
                     fw_buffer *out) {
    FW_SCOPED_GLTF_EDITOR(editor);
    const fw_gltf_scene *scene = mesh->file->layout;
    if (!fw_gltf_edit(ctx, scene->document, &editor))
        return false;
    operation self = {.surgeon = {&editor, {ctx, scene->document, 0}, mesh, surgery},
                      .scene = scene,
                      .lengthened = FW_NEW(ctx, &editor.arena, uint32_t, scene->document->accessors.count),
                      .added = FW_NEW(ctx, &editor.arena, uint32_t, surgery->vertex_count)};
    self.places = places;
    cJSON **meshes = fw_gltf_items(&editor, fw_gltf_get(editor.root, "meshes"), 0);
    if (!self.lengthened || !self.added || !meshes)
        return false;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!operate_on(&self, &scene->instances[i], meshes[scene->instances[i].mesh]) || !fw_check_running(ctx))
            return false;
    return fw_gltf_save(&editor, FW_FORMAT_GLB, out);
}
