#include "mesh/shape_normals.h"

#include "base/classes.h"
#include "mesh/smooth_fans.h"
#include "numeric/pose.h"

/* A smaller change of a normal does not show in 8-bit colour. */
#define SMALLEST_SHADING 1e-4

enum {
    MAX_SHAPE_WORKERS = 4,
    WORKERS_VERTICES = 1000000 /* bounds their memory */
};

typedef struct fan_frame {
    fw_vec3 up, tangent; /* only `up` is a unit vector */
} fan_frame;

/* What one thread needs for a shape. Between shapes, `moved` is the mesh at rest. */
typedef struct shape_worker {
    const fw_shape *shape;
    fw_vec3 *moved;
    fw_vec3 *face_normals; /* of the faces that are done */
    fan_frame *frames;     /* of the fans that are turned */
    bool *face_is_done, *fan_is_turned;
    size_t count;
    uint32_t *vertices;
    fw_vec3 *changes;
} shape_worker;

/* The edge that leaves a corner of a fan, with its resting length along the fan's two tangents. */
typedef struct spoke {
    uint32_t face, from, to;
    double u, v;
} spoke;

typedef struct shape_shading {
    const fw_mesh *mesh;
    size_t fan_count;
    uint32_t *fans;        /* of each corner */
    uint32_t *vertex_fans; /* FW_NONE for a vertex that no face shades with a normal */
    uint32_t *corner_faces;
    fw_lists vertex_corners, fan_corners;
    spoke *spokes;          /* in the order of fan_corners */
    fw_vec3 *face_normals;  /* at rest */
    fw_vec3 *local_normals; /* each vertex's, along its fan's tangents and normal */
    shape_worker *workers;
} shape_shading;

/* The diagonals span the normal of a quad, and of a triangle whose last corner is taken twice. */
FW_INLINE fw_vec3 quick_face_normal(const fw_mesh *mesh, const fw_vec3 *points, size_t face) {
    const uint32_t *at = mesh->corners + mesh->face_starts[face];
    size_t size = mesh->face_starts[face + 1] - mesh->face_starts[face];
    if (size != 3 && size != 4)
        return fw_mesh_face_normal(mesh, points, face);
    return fw_area_normal((fw_vec3){0}, fw_sub(points[at[2]], points[at[0]]),
                          fw_sub(points[at[size - 1]], points[at[1]]));
}

static void turn_faces(const shape_shading *shading, shape_worker *worker) {
    const fw_mesh *mesh = shading->mesh;
    const fw_shape *shape = worker->shape;
    const fw_lists *around = &shading->vertex_corners;
    /* For a shape that moves much of the mesh, finding its faces costs more than doing them all. */
    bool is_dense = 2 * shape->count > mesh->vertex_count;
    memset(worker->face_is_done, is_dense, mesh->face_count);
    memset(worker->fan_is_turned, is_dense, shading->fan_count);
    for (size_t face = 0; is_dense && face < mesh->face_count; face++)
        worker->face_normals[face] = quick_face_normal(mesh, worker->moved, face);
    for (size_t i = 0; !is_dense && i < shape->count; i++) {
        for (size_t k = around->starts[shape->vertices[i]]; k < around->starts[shape->vertices[i] + 1]; k++) {
            uint32_t face = shading->corner_faces[around->items[k]];
            if (worker->face_is_done[face])
                continue;
            worker->face_is_done[face] = true;
            worker->face_normals[face] = quick_face_normal(mesh, worker->moved, face);
            for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++)
                worker->fan_is_turned[shading->fans[corner]] = true;
        }
    }
}

/* As `turned` in normals.c does, but the twist comes from the spokes alone, which is quicker. */
static fan_frame turn_fan(const shape_shading *shading, const shape_worker *worker, size_t fan) {
    const spoke *first = shading->spokes + shading->fan_corners.starts[fan];
    const spoke *end = shading->spokes + shading->fan_corners.starts[fan + 1];
    fw_vec3 up = {0}, u = {0}, v = {0};
    for (const spoke *next = first; next < end; next++) {
        fw_vec3 edge = fw_sub(worker->moved[next->to], worker->moved[next->from]);
        up = fw_add(up, (worker->face_is_done[next->face] ? worker->face_normals : shading->face_normals)[next->face]);
        u = fw_add_scaled(u, edge, next->u);
        v = fw_add_scaled(v, edge, next->v);
    }
    up = fw_normalize(up);
    return (fan_frame){up, fw_add(fw_add_scaled(u, up, -fw_dot(u, up)), fw_cross(v, up))};
}

static void shade_shape(const shape_shading *shading, shape_worker *worker) {
    const fw_mesh *mesh = shading->mesh;
    const fw_shape *shape = worker->shape;
    fw_shape_add_to(shape, worker->moved);
    turn_faces(shading, worker);
    for (size_t fan = 0; fan < shading->fan_count; fan++)
        if (worker->fan_is_turned[fan])
            worker->frames[fan] = turn_fan(shading, worker, fan);
    size_t count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t fan = shading->vertex_fans[v];
        if (fan == FW_NONE || !worker->fan_is_turned[fan])
            continue;
        fw_vec3 up = worker->frames[fan].up, u = worker->frames[fan].tangent, local = shading->local_normals[v];
        if (fw_is_zero(up) || fw_is_zero(local) || !(fw_length2(u) > 0))
            continue;
        fw_vec3 tangential = fw_add_scaled(fw_scale(u, local.x), fw_cross(up, u), local.y);
        fw_vec3 change = fw_sub(fw_add_scaled(fw_scale(up, local.z), tangential, 1 / fw_length(u)), mesh->normals[v]);
        if (fw_length2(change) > SMALLEST_SHADING * SMALLEST_SHADING) {
            worker->vertices[count] = v;
            worker->changes[count++] = change;
        }
    }
    worker->count = count;
    for (size_t i = 0; i < shape->count; i++)
        worker->moved[shape->vertices[i]] = mesh->positions[shape->vertices[i]];
}

static void shade_shapes(void *argument, size_t begin, size_t end) {
    const shape_shading *shading = argument;
    for (size_t i = begin; i < end; i++)
        shade_shape(shading, &shading->workers[i]);
}

static void measure_fan(shape_shading *shading, uint32_t fan) {
    const fw_mesh *mesh = shading->mesh;
    const fw_lists *corners = &shading->fan_corners;
    fw_vec3 up = {0};
    for (size_t k = corners->starts[fan]; k < corners->starts[fan + 1]; k++)
        up = fw_add(up, shading->face_normals[shading->corner_faces[corners->items[k]]]);
    up = fw_normalize(up);
    fw_vec3 u = fw_perpendicular_to(up);
    fw_mat3 frame = {{u, fw_cross(up, u), up}};
    for (size_t k = corners->starts[fan]; k < corners->starts[fan + 1]; k++) {
        uint32_t corner = corners->items[k], face = shading->corner_faces[corner], from = mesh->corners[corner];
        uint32_t to = mesh->corners[corner + 1 < mesh->face_starts[face + 1] ? corner + 1 : mesh->face_starts[face]];
        fw_vec3 edge = fw_mat3_apply(&frame, fw_sub(mesh->positions[to], mesh->positions[from]));
        shading->spokes[k] = (spoke){face, from, to, edge.x, edge.y};
        if (fw_mesh_corner_normal(mesh, corner) != FW_NONE) {
            shading->vertex_fans[from] = fan;
            shading->local_normals[from] = fw_mat3_apply(&frame, mesh->normals[from]);
        }
    }
}

static bool prepare_shading(fw_context *ctx, fw_arena *arena, shape_shading *shading) {
    const fw_mesh *mesh = shading->mesh;
    shading->fans = fw_find_smooth_fans(ctx, arena, mesh);
    if (!shading->fans)
        return false;
    shading->fan_count = fw_number_fans(shading->fans, mesh->corner_count);
    shading->vertex_fans = fw_arena_unset_indices(ctx, arena, mesh->vertex_count);
    shading->corner_faces = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->corner_count);
    shading->spokes = FW_NEW_UNSET(ctx, arena, spoke, mesh->corner_count);
    shading->face_normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->face_count);
    shading->local_normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count);
    if (!shading->vertex_fans || !shading->corner_faces || !shading->spokes || !shading->face_normals ||
        !shading->local_normals ||
        !fw_lists_by_key(ctx, arena, shading->fans, mesh->corner_count, shading->fan_count, &shading->fan_corners))
        return false;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        shading->face_normals[face] = fw_mesh_face_normal(mesh, mesh->positions, face);
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++)
            shading->corner_faces[corner] = face;
    }
    for (uint32_t fan = 0; fan < shading->fan_count; fan++)
        measure_fan(shading, fan);
    return fw_lists_by_key(ctx, arena, mesh->corners, mesh->corner_count, mesh->vertex_count, &shading->vertex_corners);
}

static bool prepare_worker(fw_context *ctx, fw_arena *arena, const shape_shading *shading, shape_worker *worker) {
    const fw_mesh *mesh = shading->mesh;
    *worker = (shape_worker){
        .moved = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count),
        .face_normals = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->face_count),
        .frames = FW_NEW_UNSET(ctx, arena, fan_frame, shading->fan_count),
        .face_is_done = FW_NEW_UNSET(ctx, arena, bool, mesh->face_count),
        .fan_is_turned = FW_NEW_UNSET(ctx, arena, bool, shading->fan_count),
        .vertices = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->vertex_count),
        .changes = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count),
    };
    if (worker->moved)
        memcpy(worker->moved, mesh->positions, mesh->vertex_count * sizeof *worker->moved);
    return worker->moved && worker->face_normals && worker->frames && worker->face_is_done && worker->fan_is_turned &&
           worker->vertices && worker->changes;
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
