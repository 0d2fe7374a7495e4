/* The records, their order and their versions are those of Maya's files. */
#include "formats/fbx/geometry.h"

#include "formats/fbx/layers.h"
#include "formats/fbx/materials.h"
#include "mesh/smooth_normals.h"

typedef struct draft {
    const fw_fbx_builder *builder;
    const fw_fbx_part *part;
    const fw_mesh *mesh;
    fw_fbx_tree *tree;
    fw_fbx_record *geometry, *layer;
    size_t first_corner, corner_count;
    double *values, *indices; /* room for four numbers a corner or vertex, and for one a corner */
} draft;

static fw_fbx_record *add_element(const draft *self, const char *type, int version, const char *name,
                                  const char *mapping, const char *reference) {
    fw_fbx_record *element = fw_fbx_add(self->tree, self->geometry, type, "I", 0);
    fw_fbx_add(self->tree, element, "Version", "I", version);
    fw_fbx_add(self->tree, element, "Name", "S", name);
    fw_fbx_add(self->tree, element, "MappingInformationType", "S", mapping);
    fw_fbx_add(self->tree, element, "ReferenceInformationType", "S", reference);

    fw_fbx_record *entry = fw_fbx_add(self->tree, self->layer, "LayerElement", "");
    fw_fbx_add(self->tree, entry, "Type", "S", type);
    fw_fbx_add(self->tree, entry, "TypedIndex", "I", 0);
    return element;
}

static void number_corners(const draft *self) {
    for (size_t c = 0; c < self->corner_count; c++)
        self->indices[c] = (double)(self->mesh->corners[self->first_corner + c] - self->part->first_vertex);
}

static void add_polygons(const draft *self) {
    const fw_fbx_part *part = self->part;
    number_corners(self);
    for (size_t face = part->first_face; face < part->first_face + part->face_count; face++) {
        double *last = &self->indices[self->mesh->face_starts[face + 1] - 1 - self->first_corner];
        *last = -1 - *last;
    }
    fw_fbx_put_array(self->tree, self->geometry, "Vertices", 'd',
                     (const double *)(self->builder->output->positions + part->first_vertex), 3 * part->vertex_count);
    fw_fbx_put_array(self->tree, self->geometry, "PolygonVertexIndex", 'i', self->indices, self->corner_count);
    fw_fbx_add(self->tree, self->geometry, "GeometryVersion", "I", 124);
}

/* Unreal asks for smoothing groups, which FBX has as the bits of a mask. */
static void add_shading(const draft *self) {
    fw_fbx_record *element = add_element(self, FW_FBX_NORMALS.element, 101, "", "ByPolygonVertex", "Direct");
    for (size_t i = 0; i < 3 * self->corner_count; i++)
        self->values[i] = (double)(float)self->builder->normals[self->first_corner + i / 3].axis[i % 3];
    fw_fbx_put_array(self->tree, element, FW_FBX_NORMALS.values, 'd', self->values, 3 * self->corner_count);

    const uint32_t *groups = self->mesh->file ? self->mesh->file->smoothing_groups : NULL;
    for (size_t f = 0; f < self->part->face_count; f++) {
        uint32_t group = groups ? groups[self->part->first_face + f] : 1;
        self->values[f] = group == FW_FLAT_SHADING ? 0 : 1U << (group - 1) % 31;
    }
    element = add_element(self, "LayerElementSmoothing", 102, "", "ByPolygon", "Direct");
    fw_fbx_put_array(self->tree, element, "Smoothing", 'i', self->values, self->part->face_count);
}

static void add_colors(const draft *self) {
    fw_fbx_record *element =
        add_element(self, FW_FBX_COLORS.element, 101, "colorSet1", "ByPolygonVertex", "IndexToDirect");
    for (size_t i = 0; i < 4 * self->part->vertex_count; i++)
        self->values[i] = fw_clamp(self->mesh->colors[self->part->first_vertex + i / 4].rgba[i % 4], 0, 1);
    number_corners(self);
    fw_fbx_put_array(self->tree, element, FW_FBX_COLORS.values, 'd', self->values, 4 * self->part->vertex_count);
    fw_fbx_put_array(self->tree, element, FW_FBX_COLORS.indices, 'i', self->indices, self->corner_count);
}

/* Corners without a UV share one more, at the origin. */
static size_t uv_of(const draft *self, size_t corner) {
    return fw_min_size(fw_mesh_corner_uv(self->mesh, self->first_corner + corner), self->mesh->uv_count);
}

static void add_uvs(const draft *self) {
    uint32_t *numbers = self->builder->numbers, count = 0;
    for (size_t c = 0; c < self->corner_count; c++) {
        size_t uv = uv_of(self, c);
        if (numbers[uv] == FW_NONE) {
            ((fw_uv *)self->values)[count] = uv < self->mesh->uv_count ? self->mesh->uvs[uv] : (fw_uv){0};
            numbers[uv] = count++;
        }
        self->indices[c] = numbers[uv];
    }
    for (size_t c = 0; c < self->corner_count; c++)
        numbers[uv_of(self, c)] = FW_NONE;

    fw_fbx_record *element =
        add_element(self, FW_FBX_UVS.element, 101, FW_FBX_UV_SET, "ByPolygonVertex", "IndexToDirect");
    fw_fbx_put_array(self->tree, element, FW_FBX_UVS.values, 'd', self->values, 2 * (size_t)count);
    fw_fbx_put_array(self->tree, element, FW_FBX_UVS.indices, 'i', self->indices, self->corner_count);
}

/* Faces cite materials in the order in which those are connected to the model. */
static void add_materials(const draft *self, int64_t model) {
    const uint32_t *materials = self->builder->face_materials + self->part->first_face;
    uint32_t *numbers = self->builder->numbers, count = 0;
    for (size_t f = 0; f < self->part->face_count; f++) {
        if (numbers[materials[f]] == FW_NONE) {
            fw_fbx_connect(self->tree, self->builder->material_ids[materials[f]], model, NULL);
            numbers[materials[f]] = count++;
        }
        self->indices[f] = numbers[materials[f]];
    }
    for (size_t f = 0; f < self->part->face_count; f++)
        numbers[materials[f]] = FW_NONE;

    fw_fbx_record *element =
        add_element(self, FW_FBX_MATERIALS.element, 101, "", count > 1 ? "ByPolygon" : "AllSame", "IndexToDirect");
    fw_fbx_put_array(self->tree, element, FW_FBX_MATERIALS.values, 'i', self->indices,
                     count > 1 ? self->part->face_count : 1);
}

static void add_layers(draft *self, int64_t model) {
    self->layer = fw_fbx_add(self->tree, self->geometry, "Layer", "I", 0);
    fw_fbx_add(self->tree, self->layer, "Version", "I", 100);
    if (self->builder->normals)
        add_shading(self);
    if (self->mesh->colors)
        add_colors(self);
    if (self->mesh->uv_count > 0)
        add_uvs(self);
    if (self->builder->face_materials)
        add_materials(self, model);
    fw_fbx_move_to_end(self->layer);
}

bool fw_fbx_add_part(const fw_fbx_builder *builder, const fw_fbx_part *part) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = builder->output->mesh;
    fw_fbx_tree *tree = builder->document->tree;
    draft self = {.builder = builder,
                  .part = part,
                  .mesh = mesh,
                  .tree = tree,
                  .first_corner = mesh->face_starts[part->first_face]};
    self.corner_count = mesh->face_starts[part->first_face + part->face_count] - self.first_corner;
    self.values = FW_NEW_UNSET(tree->ctx, &scratch, double, 4 * fw_max_size(self.corner_count, part->vertex_count));
    self.indices = FW_NEW(tree->ctx, &scratch, double, self.corner_count);
    if (!self.values || !self.indices)
        return false;

    fw_fbx_object geometry = fw_fbx_add_object(builder->document, "Geometry", "Geometry", part->name, "Mesh");
    fw_fbx_object model = fw_fbx_add_model(builder->document, part->name, "Mesh", 0);
    fw_fbx_connect(tree, geometry.id, model.id, NULL);
    self.geometry = geometry.record;
    add_polygons(&self);
    if (part->face_count > 0)
        add_layers(&self, model.id);
    return !tree->has_failed &&
           (mesh->joint_count == 0 || fw_fbx_add_skin(builder->document, mesh, &builder->skeleton, part->first_vertex,
                                                      part->vertex_count, model.id, geometry.id));
}
