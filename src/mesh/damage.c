#include "mesh/damage.h"

#include "mesh/pose.h"

#define VISIBLE_SHARE 5e-4

enum {
    POSE_SAMPLES = 256,
    FACES_PER_TASK = 4096
};

typedef struct tally {
    size_t flipped;
    uint32_t flipped_vertex;
    double flipped_area;
    double volume_before, volume_after, unsigned_volume;
} tally;

typedef struct assessment {
    const fw_mesh *mesh;
    const fw_vec3 *moved;
    fw_pose pose;
    tally *tallies;
} assessment;

static fw_pose overall_pose(const fw_mesh *mesh, const fw_vec3 *moved) {
    fw_vec3 from[POSE_SAMPLES];
    fw_vec3 to[POSE_SAMPLES];
    size_t count = fw_min_size(POSE_SAMPLES, mesh->vertex_count);
    for (size_t i = 0; i < count; i++) {
        from[i] = mesh->positions[i * mesh->vertex_count / count];
        to[i] = moved[i * mesh->vertex_count / count];
    }
    return fw_pose_fit(from, to, NULL, count, false);
}

static void tally_faces(void *argument, size_t begin, size_t end) {
    const assessment *self = argument;
    const fw_mesh *mesh = self->mesh;
    const fw_vec3 *rest = mesh->positions;
    const fw_vec3 *moved = self->moved;
    tally sum = {0};
    for (size_t face = begin; face < end; face++) {
        uint32_t a = mesh->corners[mesh->face_starts[face]];
        for (size_t corner = mesh->face_starts[face] + 2; corner < mesh->face_starts[face + 1]; corner++) {
            uint32_t b = mesh->corners[corner - 1];
            uint32_t c = mesh->corners[corner];
            fw_vec3 before = fw_area_normal(rest[a], rest[b], rest[c]);
            fw_vec3 after = fw_area_normal(moved[a], moved[b], moved[c]);
            /* A sliver's normal is rounding noise. */
            if (fw_dot(fw_mat3_apply(&self->pose.rotation, before), after) < 0 &&
                fw_length(before) > 1e-6 * fw_distance2(rest[a], rest[b])) {
                sum.flipped_vertex = sum.flipped++ == 0 ? a : sum.flipped_vertex;
                sum.flipped_area += fw_length(after) / 2;
            }
            double volume = fw_dot(before, fw_sub(rest[a], self->pose.from_centre));
            sum.volume_before += volume;
            sum.unsigned_volume += fabs(volume);
            sum.volume_after += fw_dot(after, fw_sub(moved[a], self->pose.to_centre));
        }
    }
    self->tallies[begin / FACES_PER_TASK] = sum;
}

bool fw_assess_damage(fw_context *ctx, const fw_mesh *mesh, const fw_vec3 *moved, fw_damage *damage) {
    FW_SCOPED_ARENA(scratch);
    size_t task_count = fw_divide_up(mesh->face_count, FACES_PER_TASK);
    assessment self = {mesh, moved, overall_pose(mesh, moved), FW_NEW(ctx, &scratch, tally, task_count)};
    if (!self.tallies || !fw_parallel_for(ctx, mesh->face_count, FACES_PER_TASK, tally_faces, &self))
        return false;
    tally sum = {0};
    for (const tally *part = self.tallies; part < self.tallies + task_count; part++) {
        if (sum.flipped == 0)
            sum.flipped_vertex = part->flipped_vertex;
        sum.flipped += part->flipped;
        sum.flipped_area += part->flipped_area;
        sum.volume_before += part->volume_before;
        sum.volume_after += part->volume_after;
        sum.unsigned_volume += part->unsigned_volume;
    }
    /* A sheet encloses nothing, and the sign of its volume means nothing. */
    double size = fw_box_diagonal(mesh->bounds);
    bool has_inside = fabs(sum.volume_before) > fw_max(0.3 * sum.unsigned_volume, 1e-2 * size * size * size);
    *damage = (fw_damage){sum.flipped, sum.flipped_vertex, size > 0 ? sum.flipped_area / (size * size) : 0,
                          has_inside && sum.volume_before * sum.volume_after < 0};
    return true;
}

void fw_warn_of_damage(fw_context *ctx, const fw_mesh *mesh, const fw_damage *damage) {
    if (damage->is_inside_out)
        fw_warn(ctx, "inside_out", "the result is inside out; are left and right swapped, or the targets mirrored?");
    else if (damage->flipped_share > VISIBLE_SHARE)
        fw_warn(ctx, "flipped_triangles", "%zu of %zu triangles now face the other way, the first at vertex %u",
                damage->flipped_triangles, fw_mesh_triangle_count(mesh), damage->flipped_vertex);
}
