#include "base/classes.h"
#include "base/text.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/file.h"
#include "formats/fbx/layers.h"
#include "formats/fbx/materials.h"
#include "formats/fbx/shapes.h"
#include "formats/fbx/skin.h"

typedef struct reader {
    fw_fbx_tree *tree;
    fw_arena *arena;
    fw_mesh *mesh;
    const fw_materials *materials;
    fw_buffer *uvs, *normals, *groups;

    /* The instance at hand. */
    const fw_fbx_instance *instance;
    const fw_fbx_polygons *polygons;
    size_t first_face, first_corner;
} reader;

static void read_faces(const reader *self) {
    const fw_fbx_instance *instance = self->instance;
    const fw_fbx_polygons *polygons = self->polygons;
    for (size_t v = 0; v < instance->vertex_count; v++)
        self->mesh->positions[instance->first_vertex + v] =
            fw_affine_apply(fw_fbx_to_world(instance, v), instance->points[v]);
    for (size_t p = 0, face = self->first_face; p < polygons->count; p++)
        if (polygons->places[polygons->starts[p]] != FW_NONE)
            self->mesh->face_starts[face++] = (uint32_t)self->first_corner + polygons->places[polygons->starts[p]];
    for (size_t c = 0; c < polygons->corner_count; c++)
        if (polygons->places[c] != FW_NONE)
            self->mesh->corners[self->first_corner + polygons->places[c]] =
                (uint32_t)instance->first_vertex + polygons->vertices[c];
}

/* The geometry's first of its kind. */
static bool read_layer(const reader *self, fw_arena *arena, const fw_fbx_layer_kind *kind, fw_fbx_layer *layer) {
    return fw_fbx_read_layer(self->tree, arena, self->polygons,
                             fw_fbx_child(self->instance->geometry->record, kind->element), kind, layer);
}

static bool read_uvs(const reader *self) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_layer layer;
    size_t first = self->uvs->size / sizeof(fw_uv);
    if (!read_layer(self, &scratch, &FW_FBX_UVS, &layer) ||
        !fw_mesh_check_size(self->tree->ctx, 0, first + layer.values.count))
        return false;
    fw_buffer_append(self->uvs, layer.values.numbers, layer.values.count * sizeof(fw_uv));
    for (size_t c = 0; c < self->polygons->corner_count; c++)
        if (self->polygons->places[c] != FW_NONE && layer.slots[c] != FW_NONE)
            self->mesh->uv_indices[self->first_corner + self->polygons->places[c]] = (uint32_t)first + layer.slots[c];
    return true;
}

/* Corners share a normal if they have the same one at the same vertex. */
static bool read_normals(const reader *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_polygons *polygons = self->polygons;
    struct key {
        uint64_t vertex;
        fw_vec3 normal;
    } *keys = FW_NEW(self->tree->ctx, &scratch, struct key, polygons->face_corner_count);
    fw_fbx_layer layer;
    if (!keys || !read_layer(self, &scratch, &FW_FBX_NORMALS, &layer))
        return false;
    for (size_t c = 0; c < polygons->corner_count; c++)
        if (polygons->places[c] != FW_NONE && layer.slots[c] != FW_NONE)
            keys[polygons->places[c]] = (struct key){polygons->vertices[c], layer.values.vectors[layer.slots[c]]};
    const uint32_t *first =
        fw_first_equal_keys(self->tree->ctx, &scratch, keys, sizeof *keys, polygons->face_corner_count);

    uint32_t *indices = self->mesh->normal_indices + self->first_corner;
    for (size_t c = 0; first && c < polygons->face_corner_count; c++) {
        indices[c] = indices[first[c]];
        if (first[c] != c || fw_is_zero(keys[c].normal))
            continue;
        fw_vec3 normal = fw_mat3_carry_normal(&fw_fbx_to_world(self->instance, keys[c].vertex)->linear, keys[c].normal);
        indices[c] = (uint32_t)(self->normals->size / sizeof normal);
        fw_buffer_append(self->normals, fw_is_in_range(normal) ? &normal : &(fw_vec3){0}, sizeof normal);
    }
    return first != NULL;
}

/* A vertex takes the colour of its last corner. */
static bool read_colors(const reader *self) {
    FW_SCOPED_ARENA(scratch);
    fw_mesh *mesh = self->mesh;
    fw_fbx_layer layer;
    if (!read_layer(self, &scratch, &FW_FBX_COLORS, &layer))
        return false;
    if (layer.values.count > 0 && !mesh->colors) {
        mesh->colors = FW_NEW_UNSET(self->tree->ctx, self->arena, fw_color, mesh->vertex_count);
        if (!mesh->colors)
            return false;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            mesh->colors[v] = (fw_color){{1, 1, 1, 1}};
    }
    for (size_t c = 0; mesh->colors && c < self->polygons->corner_count; c++)
        for (size_t k = 0; layer.slots[c] != FW_NONE && k < 4; k++)
            mesh->colors[self->instance->first_vertex + self->polygons->vertices[c]].rgba[k] =
                (float)fw_clamp(layer.values.numbers[4 * (size_t)layer.slots[c] + k], 0, 1);
    return true;
}

static void add_group(const reader *self, const fw_group *group) {
    if (group->name && group->name[0] && group->face_count > 0)
        fw_buffer_append(self->groups, group, sizeof *group);
}

/* The model, and each run of faces with one material. Materials count in the order of the model's connections. */
static bool read_groups(const reader *self) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(list, self->tree->ctx);
    const fw_fbx_polygons *polygons = self->polygons;
    FW_FBX_EACH_LINK (link, self->instance->model->object, FW_FBX_MATERIAL)
        fw_buffer_append(&list, &self->materials->items[link->child->rank].name, sizeof(const char *));
    size_t count = list.size / sizeof(const char *);
    const char **names = fw_buffer_keep(self->tree->ctx, &list, &scratch);
    const char *model = fw_fbx_name(self->tree, self->arena, self->instance->model->object);
    fw_fbx_layer layer;
    if (!names || !model || !read_layer(self, &scratch, &FW_FBX_MATERIALS, &layer))
        return false;
    add_group(self, &(fw_group){model, FW_GROUP_OBJECT, self->first_face, polygons->face_count});

    fw_group run = {NULL, FW_GROUP_MATERIAL, self->first_face, 0};
    for (size_t p = 0; count > 0 && p < polygons->count; p++) {
        if (polygons->places[polygons->starts[p]] == FW_NONE)
            continue;
        uint32_t slot = layer.slots[polygons->starts[p]];
        uint32_t index = slot == FW_NONE ? 0 : fw_fbx_index(layer.values.numbers[slot], count);
        const char *name = names[index == FW_NONE ? 0 : index];
        if (name != run.name) {
            add_group(self, &run);
            run = (fw_group){name, FW_GROUP_MATERIAL, run.first_face + run.face_count, 0};
        }
        run.face_count++;
    }
    add_group(self, &run);
    return true;
}

static bool keep_lists(const reader *self) {
    fw_context *ctx = self->tree->ctx;
    fw_mesh *mesh = self->mesh;
    mesh->uv_count = self->uvs->size / sizeof(fw_uv);
    mesh->normal_count = self->normals->size / sizeof(fw_vec3);
    mesh->group_count = self->groups->size / sizeof(fw_group);
    mesh->uvs = fw_buffer_keep(ctx, self->uvs, self->arena);
    mesh->normals = fw_buffer_keep(ctx, self->normals, self->arena);
    mesh->groups = fw_buffer_keep(ctx, self->groups, self->arena);
    if (!mesh->uvs || !mesh->normals || !mesh->groups)
        return false;
    if (mesh->uv_count == 0) {
        mesh->uvs = NULL;
        mesh->uv_indices = NULL;
    }
    if (mesh->normal_count == 0) {
        mesh->normals = NULL;
        mesh->normal_indices = NULL;
    }
    return true;
}

static fw_mesh *read_surface(const fw_fbx_scene *scene, fw_arena *arena, const fw_materials *materials) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = scene->document.tree;
    fw_context *ctx = tree->ctx;
    fw_fbx_polygons *polygons = FW_NEW(ctx, &scratch, fw_fbx_polygons, scene->instance_count);
    size_t face_count = 0, corner_count = 0;
    for (size_t i = 0; polygons && i < scene->instance_count; i++) {
        if (!fw_fbx_read_polygons(tree, &scratch, &scene->instances[i], &polygons[i])) {
            fw_fbx_fail_in(tree, scene->instances[i].model->object);
            return NULL;
        }
        face_count += polygons[i].face_count;
        corner_count += polygons[i].face_corner_count;
    }
    fw_mesh *mesh = polygons ? fw_mesh_allocate(ctx, arena, scene->vertex_count, face_count, corner_count) : NULL;
    if (!mesh)
        return NULL;
    mesh->uv_indices = fw_arena_unset_indices(ctx, arena, corner_count);
    mesh->normal_indices = fw_arena_unset_indices(ctx, arena, corner_count);
    if (!mesh->uv_indices || !mesh->normal_indices)
        return NULL;

    FW_SCOPED_BUFFER(uvs, ctx);
    FW_SCOPED_BUFFER(normals, ctx);
    FW_SCOPED_BUFFER(groups, ctx);
    reader self = {.tree = tree,
                   .arena = arena,
                   .mesh = mesh,
                   .materials = materials,
                   .uvs = &uvs,
                   .normals = &normals,
                   .groups = &groups};
    for (size_t i = 0; i < scene->instance_count; i++) {
        self.instance = &scene->instances[i];
        self.polygons = &polygons[i];
        read_faces(&self);
        if (!read_uvs(&self) || !read_normals(&self) || !read_colors(&self) || !read_groups(&self)) {
            fw_fbx_fail_in(tree, self.instance->model->object);
            return NULL;
        }
        self.first_face += polygons[i].face_count;
        self.first_corner += polygons[i].face_corner_count;
    }
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return keep_lists(&self) ? mesh : NULL;
}

/* The file says which of its axes point right, up and to the viewer, and how many centimetres its unit is. */
static bool read_settings(const fw_fbx_tree *tree, fw_arena *arena, fw_mesh_file *file) {
    static const char *const NAMES[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const fw_fbx_record *settings = fw_fbx_child(&tree->root, "GlobalSettings");
    double centimetres = fw_fbx_number_property(settings, "UnitScaleFactor", 1);
    file->metres_per_unit = (centimetres > 1e-12 && centimetres < 1e12 ? centimetres : 1) / 100;

    fw_mat3 *axes = FW_NEW(tree->ctx, arena, fw_mat3, 1);
    for (size_t k = 0; axes && k < 3; k++) {
        uint32_t axis = fw_fbx_index(fw_fbx_number_property(settings, NAMES[k][0], (double)k), 3);
        if (axis != FW_NONE)
            axes->rows[k].axis[axis] = fw_fbx_number_property(settings, NAMES[k][1], 1) < 0 ? -1 : 1;
    }
    if (axes && fw_mat3_determinant(axes) != 0 && fw_mat3_distance_from_identity(axes) > 0)
        file->to_y_up = axes;
    return axes != NULL;
}

static bool list_extras(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh_file *file) {
    const fw_fbx_document *document = &scene->document;
    bool has_uv_sets = false, has_cameras = false, has_old_shapes = false;
    FW_FBX_EACH_OBJECT (geometry, document, FW_FBX_MESH)
        FW_FBX_EACH (element, geometry->record)
            has_uv_sets |= fw_fbx_equals(element->name, FW_FBX_UVS.element) && fw_fbx_integer(element, 0) > 0;
    FW_FBX_EACH_OBJECT (geometry, document, FW_FBX_MESH)
        has_old_shapes |= fw_fbx_child(geometry->record, "Shape") != NULL;
    FW_FBX_EACH_OBJECT (model, document, FW_FBX_MODEL)
        has_cameras |= fw_fbx_equals(fw_fbx_string(model->record, 2), "Camera") ||
                       fw_fbx_equals(fw_fbx_string(model->record, 2), "Light");

    const fw_extra extras[] = {
        {"materials", document->counts[FW_FBX_MATERIAL] > 0, true},
        {"textures", document->counts[FW_FBX_TEXTURE] > 0, true},
        {"skins", scene->models.joint_count > 0, true},
        {"animations", document->counts[FW_FBX_CURVE] > 0, false},
        {"in-between shapes", document->counts[FW_FBX_SHAPE] > document->counts[FW_FBX_CHANNEL], false},
        {"shapes in the layout of FBX 2011 and earlier", has_old_shapes, false},
        {"further UV sets", has_uv_sets, false},
        {"cameras and lights", has_cameras, false},
    };
    return fw_list_extras(document->tree->ctx, arena, extras, FW_LENGTH(extras), file);
}

/* The tree is not kept. Parsing it again for a write is quick, since arrays are decoded only when needed. */
fw_mesh *fw_fbx_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = fw_fbx_open(ctx, &scratch, bytes);
    const fw_fbx_scene *scene = tree ? fw_fbx_survey(tree) : NULL;
    const fw_materials *materials = scene ? fw_fbx_read_materials(&scene->document, arena) : NULL;
    fw_mesh *mesh = materials ? read_surface(scene, arena, materials) : NULL;
    fw_mesh_file *file = mesh ? fw_attach_file(ctx, arena, mesh, FW_FORMAT_FBX, bytes) : NULL;
    if (!file)
        return NULL;
    file->materials = materials;
    bool ok = fw_fbx_read_skeleton(scene, arena, mesh) && fw_fbx_read_shapes(scene, arena, mesh) &&
              read_settings(tree, arena, file) && list_extras(scene, arena, file);
    return ok ? mesh : NULL;
}
