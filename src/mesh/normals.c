#include "mesh/normals.h"

#include "mesh/smooth_fans.h"
#include "numeric/pose.h"

#define SMALLEST_TURN 1e-7
/* Past about 15 degrees, one normal cannot stand for two places. */
#define SHARING_COSINE 0.966

typedef struct turn {
    fw_vec3 before, after; /* the faces' normal */
    fw_mat3 edges;         /* Σ before afterᵀ over their edges, which shows a twist about that normal */
} turn;

static void add_turn(turn *sum, const turn *more) {
    sum->before = fw_add(sum->before, more->before);
    sum->after = fw_add(sum->after, more->after);
    for (size_t k = 0; k < 3; k++)
        sum->edges.rows[k] = fw_add(sum->edges.rows[k], more->edges.rows[k]);
}

static turn turn_of_face(const fw_mesh *mesh, const fw_vec3 *moved, size_t face) {
    turn result = {.before = fw_mesh_face_normal(mesh, mesh->positions, face),
                   .after = fw_mesh_face_normal(mesh, moved, face)};
    uint32_t from = mesh->corners[mesh->face_starts[face + 1] - 1];
    for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
        uint32_t to = mesh->corners[corner];
        fw_mat3_add_outer(&result.edges, fw_sub(mesh->positions[to], mesh->positions[from]),
                          fw_sub(moved[to], moved[from]));
        from = to;
    }
    return result;
}

/* The normal keeps its height over the faces, and its tangential part goes round with their edges, by least squares. */
static fw_vec3 turned(fw_vec3 normal, const turn *by) {
    fw_vec3 before = fw_normalize(by->before);
    fw_vec3 after = fw_normalize(by->after);
    if (fw_is_zero(before) || fw_is_zero(after))
        return normal;
    fw_vec3 old_u = fw_perpendicular_to(before);
    fw_vec3 old_v = fw_cross(before, old_u);
    fw_vec3 a = fw_perpendicular_to(after);
    fw_vec3 b = fw_cross(after, a);
    fw_vec3 onto_a = fw_mat3_apply(&by->edges, a);
    fw_vec3 onto_b = fw_mat3_apply(&by->edges, b);
    fw_vec3 u = fw_normalize(fw_add_scaled(fw_scale(a, fw_dot(old_u, onto_a) + fw_dot(old_v, onto_b)), b,
                                           fw_dot(old_u, onto_b) - fw_dot(old_v, onto_a)));
    if (fw_is_zero(u))
        return fw_rotate_between(normal, before, after);
    fw_vec3 tangential = fw_add_scaled(fw_scale(u, fw_dot(normal, old_u)), fw_cross(after, u), fw_dot(normal, old_v));
    fw_vec3 result = fw_add_scaled(tangential, after, fw_dot(normal, before));
    return fw_distance(result, normal) < SMALLEST_TURN * fw_length(normal) ? normal : result;
}

/* Some exporters write equal normals once, for faces anywhere, and the file has no room for those to part. */
static void warn_of_shared_normals(fw_context *ctx, const fw_mesh *mesh, const uint32_t *fans, const turn *fan_turns,
                                   const fw_vec3 *followed) {
    for (size_t corner = 0; mesh->normal_indices && corner < mesh->corner_count; corner++) {
        uint32_t n = mesh->normal_indices[corner];
        if (n == FW_NONE || fw_equal(followed[n], mesh->normals[n]))
            continue;
        fw_vec3 wanted = turned(mesh->normals[n], &fan_turns[fans[corner]]);
        if (fw_dot(wanted, followed[n]) < SHARING_COSINE * fw_length2(wanted)) {
            fw_warn(ctx, "shared_normals",
                    "the file uses normal %u in places that now face different ways, and it is their mean; send "
                    "normals=drop and let your tool compute new ones",
                    n);
            return;
        }
    }
}

fw_vec3 *fw_follow_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *fans = fw_find_smooth_fans(ctx, &scratch, mesh);
    if (!fans)
        return NULL;
    turn *fan_turns = FW_NEW(ctx, &scratch, turn, fw_number_fans(fans, mesh->corner_count));
    turn *normal_turns = FW_NEW(ctx, &scratch, turn, mesh->normal_count);
    fw_vec3 *followed = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->normal_count);
    if (!fan_turns || !normal_turns || !followed)
        return NULL;
    for (size_t face = 0; face < mesh->face_count; face++) {
        if (!fw_check_running_at(ctx, face))
            return NULL;
        turn face_turn = turn_of_face(mesh, moved, face);
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++)
            add_turn(&fan_turns[fans[corner]], &face_turn);
    }
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t n = fw_mesh_corner_normal(mesh, corner);
        if (n != FW_NONE)
            add_turn(&normal_turns[n], &fan_turns[fans[corner]]);
    }
    for (size_t n = 0; n < mesh->normal_count; n++) {
        if (!fw_check_running_at(ctx, n))
            return NULL;
        followed[n] = turned(mesh->normals[n], &normal_turns[n]);
    }
    warn_of_shared_normals(ctx, mesh, fans, fan_turns, followed);
    return followed;
}
