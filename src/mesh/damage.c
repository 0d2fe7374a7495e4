#include "mesh/damage.h"

#include "numeric/matrix.h"

#define VISIBLE_SHARE 5e-4

enum {
    POSE_SAMPLES = 256,
    FACES_PER_TASK = 1024
};

typedef struct tally {
    size_t flipped;
    uint32_t flipped_vertex;
    double flipped_area;
} tally;

typedef struct assessment {
    const fw_mesh *mesh;
    const fw_vec3 *moved;
    const bool *is_moved; /* for each vertex; NULL if all may be */
    fw_pose pose;
    bool is_mirrored;
    tally *tallies;
} assessment;

static void fit_overall_pose(assessment *self) {
    const fw_mesh *mesh = self->mesh;
    fw_vec3 from[POSE_SAMPLES] = {0};
    fw_vec3 to[POSE_SAMPLES] = {0};
    size_t count = fw_min_size(POSE_SAMPLES, mesh->vertex_count);
    for (size_t i = 0; i < count; i++) {
        from[i] = mesh->positions[i * mesh->vertex_count / count];
        to[i] = self->moved[i * mesh->vertex_count / count];
    }
    self->pose = fw_procrustes(from, to, NULL, count, false);
    fw_mat3 spread = {0};
    for (size_t i = 0; i < count; i++)
        fw_mat3_add_outer(&spread, fw_sub(to[i], self->pose.to_centre), fw_sub(from[i], self->pose.from_centre));
    self->is_mirrored = fw_mat3_determinant(&spread) < 0;
}

/* A number before the motion and after it. One instruction then works on both. */
typedef double twin __attribute__((vector_size(2 * sizeof(double))));

typedef struct twin_vec3 {
    twin x, y, z;
} twin_vec3;

FW_INLINE twin_vec3 twin_of(const fw_vec3 *before, const fw_vec3 *after) {
    return (twin_vec3){{before->x, after->x}, {before->y, after->y}, {before->z, after->z}};
}

FW_INLINE twin_vec3 twin_sub(twin_vec3 a, twin_vec3 b) {
    return (twin_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

FW_INLINE twin_vec3 twin_cross(twin_vec3 a, twin_vec3 b) {
    return (twin_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

FW_INLINE fw_vec3 twin_half(twin_vec3 a, int which) {
    return fw_vec(a.x[which], a.y[which], a.z[which]);
}

static bool is_still(const bool *is_moved, const uint32_t *corner, const uint32_t *end) {
    while (corner < end && !is_moved[*corner])
        corner++;
    return corner == end;
}

static void tally_faces(void *argument, size_t begin, size_t end) {
    const assessment *self = argument;
    const uint32_t *starts = self->mesh->face_starts;
    const uint32_t *corners = self->mesh->corners;
    const fw_vec3 *rest = self->mesh->positions;
    const fw_vec3 *moved = self->moved;
    tally sum = {0};
    for (size_t face = begin; face < end; face++) {
        const uint32_t *corner = corners + starts[face];
        if (self->is_moved && is_still(self->is_moved, corner, corners + starts[face + 1]))
            continue;
        uint32_t first = corner[0];
        twin_vec3 hub = twin_of(rest + first, moved + first);
        twin_vec3 spoke = twin_sub(twin_of(rest + corner[1], moved + corner[1]), hub);
        for (corner += 2; corner < corners + starts[face + 1]; corner++) {
            twin_vec3 next = twin_sub(twin_of(rest + *corner, moved + *corner), hub);
            twin_vec3 normal = twin_cross(spoke, next);
            fw_vec3 before = twin_half(normal, 0);
            fw_vec3 after = twin_half(normal, 1);
            /* A sliver's normal is rounding noise. */
            if (fw_dot(fw_mat3_apply(&self->pose.rotation, before), after) < 0 &&
                fw_length(before) > 1e-6 * fw_length2(twin_half(spoke, 0))) {
                sum.flipped_vertex = sum.flipped++ == 0 ? first : sum.flipped_vertex;
                sum.flipped_area += fw_length(after) / 2;
            }
            spoke = next;
        }
    }
    self->tallies[begin / FACES_PER_TASK] = sum;
}

static bool has_turned_inside_out(const assessment *self, double size) {
    const fw_mesh *mesh = self->mesh;
    double before = 0;
    double after = 0;
    double unsigned_before = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint32_t first = mesh->corners[mesh->face_starts[face]];
        double volume = fw_dot(fw_mesh_face_normal(mesh, mesh->positions, face),
                               fw_sub(mesh->positions[first], self->pose.from_centre));
        before += volume;
        unsigned_before += fabs(volume);
        after += fw_dot(fw_mesh_face_normal(mesh, self->moved, face), fw_sub(self->moved[first], self->pose.to_centre));
    }
    /* A sheet encloses nothing, and the sign of its volume means nothing. */
    return fabs(before) > fw_max(0.3 * unsigned_before, 1e-2 * size * size * size) && before * after < 0;
}

static bool assess(fw_context *ctx, const fw_mesh *mesh, const fw_vec3 *moved, const bool *is_moved,
                   fw_damage *damage) {
    FW_SCOPED_ARENA(scratch);
    size_t task_count = fw_divide_up(mesh->face_count, FACES_PER_TASK);
    assessment self = {
        .mesh = mesh, .moved = moved, .is_moved = is_moved, .tallies = FW_NEW(ctx, &scratch, tally, task_count)};
    fit_overall_pose(&self);
    if (!self.tallies || !fw_parallel_for(ctx, mesh->face_count, FACES_PER_TASK, tally_faces, &self))
        return false;
    tally sum = {0};
    for (const tally *part = self.tallies; part < self.tallies + task_count; part++) {
        if (sum.flipped == 0)
            sum.flipped_vertex = part->flipped_vertex;
        sum.flipped += part->flipped;
        sum.flipped_area += part->flipped_area;
    }
    double size = fw_box_diagonal(mesh->bounds);
    bool is_suspect = self.is_mirrored || sum.flipped > fw_mesh_triangle_count(mesh) / 10;
    bool is_inside_out = is_suspect && has_turned_inside_out(&self, size);
    *damage =
        (fw_damage){sum.flipped, sum.flipped_vertex, size > 0 ? sum.flipped_area / (size * size) : 0, is_inside_out};
    return true;
}

bool fw_assess_damage(fw_context *ctx, const fw_mesh *mesh, const fw_vec3 *moved, fw_damage *damage) {
    return assess(ctx, mesh, moved, NULL, damage);
}

bool fw_assess_shape(fw_context *ctx, const fw_mesh *mesh, const fw_shape *shape, fw_damage *damage) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *moved = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->vertex_count);
    bool *is_moved = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    if (!moved || !is_moved)
        return false;
    fw_shape_add_to(shape, memcpy(moved, mesh->positions, mesh->vertex_count * sizeof *moved));
    for (size_t i = 0; i < shape->count; i++)
        is_moved[shape->vertices[i]] = true;
    return assess(ctx, mesh, moved, is_moved, damage);
}

void fw_warn_of_damage(fw_context *ctx, const fw_mesh *mesh, const fw_damage *damage) {
    if (damage->is_inside_out)
        fw_warn(ctx, "inside_out", "the result is inside out; are left and right swapped, or the targets mirrored?");
    else if (damage->flipped_share > VISIBLE_SHARE)
        fw_warn(ctx, "flipped_triangles", "%zu of %zu triangles now face the other way, the first at vertex %u",
                damage->flipped_triangles, fw_mesh_triangle_count(mesh), damage->flipped_vertex);
}
