/* A geometry gets its new control points at the end, and its polygons, edges, layers, clusters and shapes anew. */
#include "formats/fbx/surgery.h"

#include "base/classes.h"
#include "formats/fbx/file.h"
#include "formats/fbx/job.h"
#include "formats/fbx/materials.h"
#include "formats/fbx/new_layers.h"
#include "formats/fbx/shapes.h"
#include "formats/part_material.h"

/* The work on one instance. */
typedef struct operation {
    fw_fbx_scene *scene;
    fw_fbx_tree *tree;
    fw_arena *arena;
    const fw_mesh *mesh;
    const fw_surgery *surgery;
    const uint32_t *places;
    const fw_fbx_instance *instance;

    size_t added_count;
    uint32_t *added;         /* its new vertices */
    uint32_t first_material; /* of the parts, among the model's */
    fw_fbx_polygons polygons;
    fw_fbx_heirs heirs[FW_FBX_DOMAIN_COUNT];
    double *indices; /* for each new corner, as PolygonVertexIndex has it */
} operation;

static bool holds(const fw_fbx_instance *instance, uint32_t vertex) {
    return vertex >= instance->first_vertex && vertex < instance->first_vertex + instance->vertex_count;
}

static bool takes(const fw_fbx_instance *instance, const fw_surgery *surgery, size_t index) {
    return holds(instance, index < surgery->parts->first_vertex ? surgery->vertices[index].like.from : surgery->host);
}

/* In the instance's control points. The host stands in for those of another. */
static fw_mix localize(const operation *self, fw_mix mix) {
    uint32_t first = (uint32_t)self->instance->first_vertex;
    if (!holds(self->instance, mix.from) || !holds(self->instance, mix.to))
        mix = fw_unmixed(self->surgery->host);
    return (fw_mix){mix.from - first, mix.to - first, mix.share};
}

static fw_fbx_heir heir_in_part(const operation *self, size_t index) {
    const fw_new_vertex *vertex = &self->surgery->vertices[index];
    const fw_affine *to_world = fw_fbx_to_world(self->instance, localize(self, vertex->bound).from);
    uint32_t part = 0;
    while (part + 1 < self->surgery->part_count && self->surgery->parts[part + 1].first_vertex <= index)
        part++;
    return (fw_fbx_heir){fw_unmixed(FW_NONE), fw_normalize(fw_mat3_apply_transposed(&to_world->linear, vertex->normal)),
                         self->first_material + part};
}

static void inherit(operation *self, fw_fbx_domain domain, fw_fbx_heir heir) {
    self->heirs[domain].items[self->heirs[domain].count++] = heir;
}

static bool start_heirs(operation *self, fw_fbx_domain domain, size_t most) {
    self->heirs[domain] = (fw_fbx_heirs){.items = FW_NEW_UNSET(self->tree->ctx, self->arena, fw_fbx_heir, most)};
    return self->heirs[domain].items != NULL;
}

static bool put_points(operation *self) {
    const fw_fbx_instance *instance = self->instance;
    size_t count = instance->vertex_count + self->added_count;
    fw_vec3 *points = FW_NEW_UNSET(self->tree->ctx, self->arena, fw_vec3, count);
    if (!points || !start_heirs(self, FW_FBX_POINTS, count))
        return false;
    for (uint32_t v = 0; v < instance->vertex_count; v++) {
        points[v] = instance->points[v];
        inherit(self, FW_FBX_POINTS, (fw_fbx_heir){.like = fw_unmixed(v)});
    }
    for (size_t i = 0; i < self->added_count; i++) {
        const fw_new_vertex *vertex = &self->surgery->vertices[self->added[i]];
        fw_mix bound = localize(self, vertex->bound);
        fw_vec3 offset =
            fw_sub(vertex->position, fw_mix_vectors(self->mesh->positions + instance->first_vertex, bound));
        points[instance->vertex_count + i] = fw_add(fw_mix_vectors(instance->points, bound),
                                                    fw_fbx_to_local(self->tree->ctx, instance, bound.from, offset));
        inherit(self, FW_FBX_POINTS,
                self->added[i] < self->surgery->parts->first_vertex ? (fw_fbx_heir){.like = bound}
                                                                    : heir_in_part(self, self->added[i]));
    }
    fw_fbx_put_array(self->tree, instance->geometry->record, "Vertices", 'd', (const double *)points, 3 * count);
    return true;
}

static void add_corner(operation *self, uint32_t point, bool is_last, fw_fbx_heir heir) {
    self->indices[self->heirs[FW_FBX_CORNERS].count] = is_last ? -1.0 - point : point;
    inherit(self, FW_FBX_CORNERS, heir);
}

/* Under a mirror, the file winds a face the other way from its first corner. */
static uint32_t turned(const operation *self, size_t k, size_t size) {
    return (uint32_t)(k > 0 && fw_mat3_determinant(&self->instance->to_world->linear) < 0 ? size - k : k);
}

/* `polygon` is that of the old face, if there is one. */
static void add_face(operation *self, const fw_new_face *face, uint32_t polygon) {
    fw_fbx_heir heir = {0};
    for (size_t k = 0; k < face->corner_count; k++) {
        const fw_new_corner *corner = &self->surgery->corners[face->first_corner + turned(self, k, face->corner_count)];
        if (polygon == FW_NONE) {
            heir = heir_in_part(self, corner->vertex - self->mesh->vertex_count);
        } else {
            uint32_t first = self->mesh->face_starts[face->old], size = self->mesh->face_starts[face->old + 1] - first;
            uint32_t start = self->polygons.starts[polygon];
            heir.like = (fw_mix){start + turned(self, corner->like.from - first, size),
                                 start + turned(self, corner->like.to - first, size), corner->like.share};
        }
        add_corner(self, self->places[corner->vertex] - self->places[self->instance->first_vertex],
                   k + 1 == face->corner_count, heir);
    }
    heir.like = fw_unmixed(polygon);
    inherit(self, FW_FBX_POLYGONS, heir);
}

static bool put_polygons(operation *self) {
    const fw_fbx_polygons *old = &self->polygons;
    const fw_surgery *surgery = self->surgery;
    const fw_mesh *mesh = self->mesh;
    self->indices = FW_NEW_UNSET(self->tree->ctx, self->arena, double, old->corner_count + surgery->corner_count);
    if (!self->indices || !start_heirs(self, FW_FBX_CORNERS, old->corner_count + surgery->corner_count) ||
        !start_heirs(self, FW_FBX_POLYGONS, old->count + surgery->face_count))
        return false;

    /* Pass over the faces of earlier instances. */
    size_t face = 0;
    while (face < mesh->face_count && mesh->corners[mesh->face_starts[face]] < self->instance->first_vertex)
        face++;
    const fw_new_face *next = surgery->faces;
    while (next->old < face)
        next++;

    for (uint32_t p = 0; p < old->count; p++) {
        bool is_face = old->places[old->starts[p]] != FW_NONE;
        if (!is_face || next->old != face) {
            for (uint32_t c = old->starts[p]; c < old->starts[p + 1]; c++)
                add_corner(self, old->vertices[c], c + 1 == old->starts[p + 1], (fw_fbx_heir){.like = fw_unmixed(c)});
            inherit(self, FW_FBX_POLYGONS, (fw_fbx_heir){.like = fw_unmixed(p)});
        }
        while (is_face && next->old == face)
            add_face(self, next++, p);
        face += is_face;
    }
    for (size_t f = surgery->parts->first_face; holds(self->instance, surgery->host) && f < surgery->face_count; f++)
        add_face(self, &surgery->faces[f], FW_NONE);
    fw_fbx_put_array(self->tree, self->instance->geometry->record, "PolygonVertexIndex", 'i', self->indices,
                     self->heirs[FW_FBX_CORNERS].count);
    return true;
}

/* For each corner, the control points of the edge that leaves it, the lower first. */
static void list_edges(const double *indices, size_t count, uint32_t (*edges)[2]) {
    for (size_t c = 0, start = 0; c < count; c++) {
        bool is_last = indices[c] < 0 || c + 1 == count;
        double from = fw_max(indices[c], -1 - indices[c]), next = indices[is_last ? start : c + 1];
        double to = fw_max(next, -1 - next);
        edges[c][0] = (uint32_t)fw_min(from, to);
        edges[c][1] = (uint32_t)fw_max(from, to);
        start = is_last ? c + 1 : start;
    }
}

/* The file lists each edge by a corner that it leaves. One that is still there keeps its values. */
static bool put_edges(operation *self, const fw_fbx_array *old_indices) {
    fw_context *ctx = self->tree->ctx;
    fw_fbx_record *geometry = self->instance->geometry->record;
    size_t count = self->heirs[FW_FBX_CORNERS].count;
    fw_fbx_array old;
    if (!fw_fbx_read_array(self->tree, self->arena, geometry, "Edges", 1, &old))
        return false;
    if (old.count == 0)
        return true;
    uint32_t(*keys)[2] =
        fw_arena_allocate(ctx, self->arena, old.count + count + old_indices->count, sizeof *keys, true);
    bool *is_listed = FW_NEW(ctx, self->arena, bool, old.count + count);
    double *corners = FW_NEW_UNSET(ctx, self->arena, double, count);
    if (!keys || !is_listed || !corners || !start_heirs(self, FW_FBX_EDGES, count))
        return false;

    /* The old edges, and then those of all new corners. */
    uint32_t(*of_old_corner)[2] = keys + old.count + count;
    list_edges(old_indices->numbers, old_indices->count, of_old_corner);
    for (size_t e = 0; e < old.count; e++)
        if (fw_fbx_index(old.numbers[e], old_indices->count) != FW_NONE)
            memcpy(keys[e], of_old_corner[(size_t)old.numbers[e]], sizeof *keys);
    list_edges(self->indices, count, keys + old.count);
    const uint32_t *first = fw_first_equal_keys(ctx, self->arena, keys, sizeof *keys, old.count + count);

    for (size_t c = 0; first && c < count; c++) {
        uint32_t edge = first[old.count + c];
        if (is_listed[edge])
            continue;
        is_listed[edge] = true;
        corners[self->heirs[FW_FBX_EDGES].count] = (double)c;
        inherit(self, FW_FBX_EDGES, (fw_fbx_heir){.like = fw_unmixed(edge < old.count ? edge : FW_NONE)});
    }
    if (first)
        fw_fbx_put_array(self->tree, geometry, "Edges", 'i', corners, self->heirs[FW_FBX_EDGES].count);
    return first != NULL;
}

static bool extend_cluster(const operation *self, const fw_fbx_object *object) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_instance *instance = self->instance;
    fw_fbx_cluster old;
    if (!fw_fbx_read_cluster(self->scene, &scratch, instance, object, &old))
        return false;
    double *of_point = FW_NEW(self->tree->ctx, &scratch, double, old.count > 0 ? instance->vertex_count : 0);
    double *points = FW_NEW_UNSET(self->tree->ctx, &scratch, double, 2 * (old.count + self->added_count));
    if (!of_point || !points)
        return false;

    double *weights = points + old.count + self->added_count;
    size_t count = old.count;
    for (size_t i = 0; i < old.count; i++) {
        points[i] = old.vertices[i];
        of_point[(size_t)points[i]] += weights[i] = old.weights[i];
    }
    for (size_t i = 0; old.count > 0 && i < self->added_count; i++) {
        points[count] = (double)(instance->vertex_count + i);
        fw_mix_rows(of_point, 1, localize(self, self->surgery->vertices[self->added[i]].bound), &weights[count]);
        count += weights[count] > 0;
    }
    if (count > old.count) {
        fw_fbx_put_array(self->tree, object->record, "Indexes", 'i', points, count);
        fw_fbx_put_array(self->tree, object->record, "Weights", 'd', weights, count);
    }
    return true;
}

/* Blender gives a channel a full weight for each vertex of its shape, and refuses a file where the counts differ. */
static bool extend_full_weights(const operation *self, const fw_fbx_object *channel, size_t old_count, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_array old;
    double *weights = FW_NEW_UNSET(self->tree->ctx, &scratch, double, count);
    if (!weights || !fw_fbx_read_array(self->tree, &scratch, channel->record, "FullWeights", 1, &old))
        return false;
    size_t steps = 0;
    FW_FBX_EACH_LINK (link, channel, FW_FBX_SHAPE)
        steps++;
    for (size_t i = 0; i < count; i++)
        weights[i] = i < old.count ? old.numbers[i] : 100;
    if (old.count == old_count && old.count > steps)
        fw_fbx_put_array(self->tree, channel->record, "FullWeights", 'd', weights, count);
    return true;
}

static bool extend_target(const operation *self, const fw_fbx_object *channel, const fw_fbx_object *object) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_target old;
    if (!fw_fbx_read_target(self->tree, &scratch, self->instance, object, &old))
        return false;
    size_t count = old.deltas.count, most = count + self->added_count;
    uint32_t *points = FW_NEW_UNSET(self->tree->ctx, &scratch, uint32_t, most);
    fw_vec3 *deltas = FW_NEW(self->tree->ctx, &scratch, fw_vec3, 2 * most);
    if (!points || !deltas)
        return false;

    fw_vec3 *normals = deltas + most;
    for (size_t i = 0; i < count; i++) {
        points[i] = old.deltas.vertices[i];
        deltas[i] = old.deltas.deltas[i];
        normals[i] = old.normals ? old.normals[i] : (fw_vec3){0};
    }
    for (size_t i = 0; i < self->added_count; i++) {
        fw_mix like = localize(self, self->surgery->vertices[self->added[i]].like);
        bool has_normal = old.normals && self->added[i] < self->surgery->parts->first_vertex;
        points[count] = (uint32_t)(self->instance->vertex_count + i);
        deltas[count] = fw_mix_deltas(&old.deltas, like);
        normals[count] =
            has_normal ? fw_mix_deltas(&(fw_shape){NULL, old.deltas.count, points, normals}, like) : (fw_vec3){0};
        count += !fw_is_zero(deltas[count]);
    }
    if (count == old.deltas.count)
        return true;
    fw_fbx_put_target(self->tree, object->record, &(fw_fbx_target){{NULL, count, points, deltas}, normals});
    return extend_full_weights(self, channel, old.deltas.count, count);
}

static bool extend_deformers(const operation *self) {
    FW_FBX_EACH_LINK (skin, self->instance->geometry, FW_FBX_SKIN)
        FW_FBX_EACH_LINK (cluster, skin->child, FW_FBX_CLUSTER)
            if (!extend_cluster(self, cluster->child))
                return false;
    for (size_t c = 0; c < self->instance->channel_count; c++)
        FW_FBX_EACH_LINK (target, self->instance->channels[c].link->child, FW_FBX_SHAPE)
            if (!extend_target(self, target->parent, target->child))
                return false;
    return true;
}

static bool connect_material(const operation *self, fw_material material) {
    int64_t id = 0;
    bool ok = fw_fbx_add_materials(&self->scene->document, &(fw_palette){.count = 1, .materials = &material}, &id);
    fw_fbx_connect(self->tree, id, self->instance->model->object->id, NULL);
    return ok;
}

/* Polygons cite materials in the order of the model's connections, so a skin without one needs one now. */
static bool add_materials(operation *self) {
    FW_FBX_EACH_LINK (link, self->instance->model->object, FW_FBX_MATERIAL)
        self->first_material++;
    fw_material plain = fw_plain_material(self->mesh);
    plain.name = "default";
    if (self->first_material == 0 && !connect_material(self, plain))
        return false;
    self->first_material += self->first_material == 0;
    for (size_t p = 0; p < self->surgery->part_count; p++)
        if (!connect_material(self, fw_material_of_part(&self->surgery->parts[p])))
            return false;
    return fw_fbx_spell_out_materials(self->tree, self->instance->geometry->record, &self->polygons);
}

static bool operate_on(operation self) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_record *geometry = self.instance->geometry->record;
    fw_fbx_array old_indices;
    self.arena = &scratch;
    self.added = FW_NEW_UNSET(self.tree->ctx, &scratch, uint32_t, self.surgery->vertex_count);
    if (!self.added || !fw_fbx_read_polygons(self.tree, &scratch, self.instance, &self.polygons) ||
        !fw_fbx_read_array(self.tree, &scratch, geometry, "PolygonVertexIndex", 1, &old_indices))
        return false;
    for (uint32_t i = 0; i < self.surgery->vertex_count; i++)
        if (takes(self.instance, self.surgery, i))
            self.added[self.added_count++] = i;
    return (!holds(self.instance, self.surgery->host) || add_materials(&self)) && put_points(&self) &&
           put_polygons(&self) && put_edges(&self, &old_indices) &&
           fw_fbx_inherit_layers(self.tree, geometry, self.heirs) && extend_deformers(&self);
}

bool fw_fbx_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, uint32_t *places, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_job job = {.tree = fw_fbx_open(ctx, &scratch, mesh->file->bytes)};
    job.scene = job.tree ? fw_fbx_survey(job.tree) : NULL;
    job.changes = job.scene ? FW_NEW(ctx, &scratch, bool, job.scene->instance_count) : NULL;
    if (!job.changes)
        return false;

    /* Number all vertices anew, and see which instances gain some. */
    uint32_t placed = 0;
    FW_FBX_EACH_INSTANCE (instance, job.scene) {
        for (size_t v = 0; v < instance->vertex_count; v++)
            places[instance->first_vertex + v] = placed++;
        for (size_t i = 0; i < surgery->vertex_count; i++) {
            if (takes(instance, surgery, i)) {
                places[mesh->vertex_count + i] = placed++;
                job.changes[instance - job.scene->instances] = true;
            }
        }
    }

    if (!fw_fbx_separate(&job))
        return false;
    operation self = {.scene = job.scene, .tree = job.tree, .mesh = mesh, .surgery = surgery, .places = places};
    for (size_t i = 0; i < job.scene->instance_count; i++) {
        self.instance = &job.scene->instances[i];
        if (job.changes[i] && !operate_on(self))
            return false;
    }
    return fw_fbx_save(job.tree, out);
}
