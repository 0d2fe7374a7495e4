#include "mesh/normals.h"

#include "base/classes.h"
#include "mesh/pose.h"

/* Normals that agree to about this are the same to an exporter that rounds. */
#define NORMAL_RESOLUTION 1e-3
#define SMALLEST_TURN 1e-7
/* Past about 15 degrees, one normal cannot stand for two places. */
#define SHARING_COSINE 0.966
/* A smaller change of a normal does not show in 8-bit colour. */
#define SMALLEST_SHADING 1e-4

enum {
    MAX_SHAPE_WORKERS = 8,
    WORKERS_VERTICES = 500000 /* bounds their memory */
};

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

/* For each corner, the first corner that is shaded with it. */
static uint32_t *find_smooth_fans(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *rounded = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->normal_count);
    uint64_t *keys = FW_NEW_UNSET(ctx, &scratch, uint64_t, mesh->corner_count);
    if (!rounded || !keys)
        return NULL;
    for (size_t n = 0; n < mesh->normal_count; n++)
        for (size_t k = 0; k < 3; k++)
            rounded[n].axis[k] = nearbyint(mesh->normals[n].axis[k] / NORMAL_RESOLUTION);
    const uint32_t *direction = fw_first_equal_points(ctx, &scratch, rounded, mesh->normal_count);
    const uint32_t *place = fw_first_equal_points(ctx, &scratch, mesh->positions, mesh->vertex_count);
    if (!direction || !place)
        return NULL;
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t normal = fw_mesh_corner_normal(mesh, corner);
        keys[corner] = (uint64_t)place[mesh->corners[corner]] << 32 | (normal == FW_NONE ? normal : direction[normal]);
    }
    return fw_first_equal_keys(ctx, arena, keys, sizeof *keys, mesh->corner_count);
}

/* Replaces each corner's first corner by a number from 0 up, and returns how many there are. */
static size_t number_fans(uint32_t *fans, size_t corner_count) {
    uint32_t count = 0;
    for (size_t corner = 0; corner < corner_count; corner++)
        fans[corner] = fans[corner] == corner ? count++ : fans[fans[corner]];
    return count;
}

static fw_vec3 perpendicular_to(fw_vec3 unit) {
    return fw_normalize(fw_cross(unit, fabs(unit.x) < 0.5 ? fw_vec(1, 0, 0) : fw_vec(0, 1, 0)));
}

/* The normal keeps its height over the faces, and its lean goes round with their edges, by least squares. */
static fw_vec3 turned(fw_vec3 normal, const turn *by) {
    fw_vec3 before = fw_normalize(by->before);
    fw_vec3 after = fw_normalize(by->after);
    if (fw_is_zero(before) || fw_is_zero(after))
        return normal;
    fw_vec3 old_u = perpendicular_to(before);
    fw_vec3 old_v = fw_cross(before, old_u);
    fw_vec3 a = perpendicular_to(after);
    fw_vec3 b = fw_cross(after, a);
    fw_vec3 onto_a = fw_mat3_apply(&by->edges, a);
    fw_vec3 onto_b = fw_mat3_apply(&by->edges, b);
    fw_vec3 u = fw_normalize(fw_add_scaled(fw_scale(a, fw_dot(old_u, onto_a) + fw_dot(old_v, onto_b)), b,
                                           fw_dot(old_u, onto_b) - fw_dot(old_v, onto_a)));
    if (fw_is_zero(u))
        return fw_rotate_between(normal, before, after);
    fw_vec3 lean = fw_add_scaled(fw_scale(u, fw_dot(normal, old_u)), fw_cross(after, u), fw_dot(normal, old_v));
    fw_vec3 result = fw_add_scaled(lean, after, fw_dot(normal, before));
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
    uint32_t *fans = find_smooth_fans(ctx, &scratch, mesh);
    if (!fans)
        return NULL;
    turn *fan_turns = FW_NEW(ctx, &scratch, turn, number_fans(fans, mesh->corner_count));
    turn *normal_turns = FW_NEW(ctx, &scratch, turn, mesh->normal_count);
    fw_vec3 *followed = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->normal_count);
    if (!fan_turns || !normal_turns || !followed)
        return NULL;
    for (size_t face = 0; face < mesh->face_count; face++) {
        turn face_turn = turn_of_face(mesh, moved, face);
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++)
            add_turn(&fan_turns[fans[corner]], &face_turn);
    }
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        uint32_t n = fw_mesh_corner_normal(mesh, corner);
        if (n != FW_NONE)
            add_turn(&normal_turns[n], &fan_turns[fans[corner]]);
    }
    for (size_t n = 0; n < mesh->normal_count; n++)
        followed[n] = turned(mesh->normals[n], &normal_turns[n]);
    warn_of_shared_normals(ctx, mesh, fans, fan_turns, followed);
    return followed;
}

/* What one thread needs for a shape. Between shapes, `moved` is the mesh at rest. */
typedef struct shape_worker {
    const fw_shape *shape;
    fw_vec3 *moved;
    turn *turns;
    bool *face_is_done, *fan_is_turned;
    size_t count;
    uint32_t *vertices;
    fw_vec3 *changes;
} shape_worker;

typedef struct shape_shading {
    const fw_mesh *mesh;
    size_t fan_count;
    uint32_t *fans;        /* of each corner */
    uint32_t *vertex_fans; /* FW_NONE for a vertex that no face shades with a normal */
    uint32_t *corner_faces;
    fw_lists vertex_corners;
    turn *resting;
    shape_worker *workers;
} shape_shading;

static void turn_face(const shape_shading *shading, shape_worker *worker, size_t face) {
    const fw_mesh *mesh = shading->mesh;
    turn change = {.after = fw_sub(fw_mesh_face_normal(mesh, worker->moved, face),
                                   fw_mesh_face_normal(mesh, mesh->positions, face))};
    uint32_t from = mesh->corners[mesh->face_starts[face + 1] - 1];
    for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
        uint32_t to = mesh->corners[corner];
        fw_vec3 edge = fw_sub(mesh->positions[to], mesh->positions[from]);
        fw_mat3_add_outer(&change.edges, edge, fw_sub(fw_sub(worker->moved[to], worker->moved[from]), edge));
        from = to;
    }
    for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
        uint32_t fan = shading->fans[corner];
        if (!worker->fan_is_turned[fan])
            worker->turns[fan] = shading->resting[fan];
        worker->fan_is_turned[fan] = true;
        add_turn(&worker->turns[fan], &change);
    }
}

static void shade_shape(const shape_shading *shading, shape_worker *worker) {
    const fw_mesh *mesh = shading->mesh;
    const fw_shape *shape = worker->shape;
    const fw_lists *around = &shading->vertex_corners;
    memset(worker->face_is_done, 0, mesh->face_count);
    memset(worker->fan_is_turned, 0, shading->fan_count);
    fw_shape_add_to(shape, worker->moved);
    for (size_t i = 0; i < shape->count; i++) {
        for (size_t k = around->starts[shape->vertices[i]]; k < around->starts[shape->vertices[i] + 1]; k++) {
            uint32_t face = shading->corner_faces[around->items[k]];
            if (!worker->face_is_done[face])
                turn_face(shading, worker, face);
            worker->face_is_done[face] = true;
        }
    }
    for (size_t i = 0; i < shape->count; i++)
        worker->moved[shape->vertices[i]] = mesh->positions[shape->vertices[i]];
    worker->count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t fan = shading->vertex_fans[v];
        if (fan == FW_NONE || !worker->fan_is_turned[fan])
            continue;
        worker->vertices[worker->count] = v;
        worker->changes[worker->count] = fw_sub(turned(mesh->normals[v], &worker->turns[fan]), mesh->normals[v]);
        worker->count += fw_length2(worker->changes[worker->count]) > SMALLEST_SHADING * SMALLEST_SHADING;
    }
}

static void shade_shapes(void *argument, size_t begin, size_t end) {
    const shape_shading *shading = argument;
    for (size_t i = begin; i < end; i++)
        shade_shape(shading, &shading->workers[i]);
}

static bool prepare_shading(fw_context *ctx, fw_arena *arena, shape_shading *shading) {
    const fw_mesh *mesh = shading->mesh;
    shading->fans = find_smooth_fans(ctx, arena, mesh);
    if (!shading->fans)
        return false;
    shading->fan_count = number_fans(shading->fans, mesh->corner_count);
    shading->vertex_fans = fw_arena_unset_indices(ctx, arena, mesh->vertex_count);
    shading->corner_faces = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->corner_count);
    shading->resting = FW_NEW(ctx, arena, turn, shading->fan_count);
    if (!shading->vertex_fans || !shading->corner_faces || !shading->resting)
        return false;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        turn resting = turn_of_face(mesh, mesh->positions, face);
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
            add_turn(&shading->resting[shading->fans[corner]], &resting);
            shading->corner_faces[corner] = face;
            if (fw_mesh_corner_normal(mesh, corner) != FW_NONE)
                shading->vertex_fans[mesh->corners[corner]] = shading->fans[corner];
        }
    }
    return fw_lists_by_key(ctx, arena, mesh->corners, mesh->corner_count, mesh->vertex_count, &shading->vertex_corners);
}

static bool prepare_worker(fw_context *ctx, fw_arena *arena, const shape_shading *shading, shape_worker *worker) {
    const fw_mesh *mesh = shading->mesh;
    *worker = (shape_worker){
        .moved = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count),
        .turns = FW_NEW_UNSET(ctx, arena, turn, shading->fan_count),
        .face_is_done = FW_NEW_UNSET(ctx, arena, bool, mesh->face_count),
        .fan_is_turned = FW_NEW_UNSET(ctx, arena, bool, shading->fan_count),
        .vertices = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->vertex_count),
        .changes = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count),
    };
    if (worker->moved)
        memcpy(worker->moved, mesh->positions, mesh->vertex_count * sizeof *worker->moved);
    return worker->moved && worker->turns && worker->face_is_done && worker->fan_is_turned && worker->vertices &&
           worker->changes;
}

fw_shape *fw_shape_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape *shapes,
                           size_t count) {
    FW_SCOPED_ARENA(scratch);
    shape_worker workers[MAX_SHAPE_WORKERS];
    shape_shading shading = {.mesh = mesh, .workers = workers};
    size_t batch = fw_min_size(fw_min_size(count, MAX_SHAPE_WORKERS), 1 + WORKERS_VERTICES / mesh->vertex_count);
    fw_shape *results = FW_NEW(ctx, arena, fw_shape, count);
    if (!results || !prepare_shading(ctx, &scratch, &shading))
        return NULL;
    for (size_t w = 0; w < batch; w++)
        if (!prepare_worker(ctx, &scratch, &shading, &workers[w]))
            return NULL;
    for (size_t first = 0; first < count; first += batch) {
        size_t busy = fw_min_size(batch, count - first);
        for (size_t w = 0; w < busy; w++)
            workers[w].shape = &shapes[first + w];
        if (!fw_parallel_for(ctx, busy, 1, shade_shapes, &shading))
            return NULL;
        for (size_t w = 0; w < busy; w++) {
            const shape_worker *done = &workers[w];
            uint32_t *vertices = FW_NEW_UNSET(ctx, arena, uint32_t, done->count);
            fw_vec3 *changes = FW_NEW_UNSET(ctx, arena, fw_vec3, done->count);
            if (!vertices || !changes)
                return NULL;
            results[first + w] = (fw_shape){done->shape->name, done->count,
                                            memcpy(vertices, done->vertices, done->count * sizeof *vertices),
                                            memcpy(changes, done->changes, done->count * sizeof *changes)};
        }
    }
    return results;
}
