#include "facewarp/model.h"

#include "formats/mesh_file.h"
#include "library/arguments.h"
#include "library/handles.h"

/* The model takes over the arena that holds the mesh. */
static fw_model *wrap(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_model *model = mesh ? FW_NEW(ctx, arena, fw_model, 1) : NULL;
    if (model)
        *model = (fw_model){fw_take_arena(arena), 1, mesh};
    return model;
}

fw_model *fw_model_read(fw_session *session, const void *bytes, size_t size) {
    FW_SCOPED_ARENA(arena);
    fw_context *ctx = fw_session_begin(session);
    if (!ctx || !fw_argument_given(ctx, bytes, "bytes") || !fw_check_limit(ctx, size, "bytes", UINT32_MAX, NULL))
        return NULL;
    const char *copy = fw_arena_copy(ctx, &arena, (fw_bytes){bytes, size});
    return copy ? wrap(ctx, &arena, fw_read_mesh(ctx, &arena, (fw_bytes){copy, size})) : NULL;
}

static bool check_face_starts(fw_context *ctx, const uint32_t *starts, size_t face_count) {
    if (starts[0] != 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "face_starts[0] is %u, but must be 0", starts[0]);
    for (size_t face = 0; face < face_count; face++)
        if (starts[face + 1] < (uint64_t)starts[face] + 3)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                           "face %zu has fewer than 3 corners: face_starts has %u, then %u", face, starts[face],
                           starts[face + 1]);
    return true;
}

fw_model *fw_model_create(fw_session *session, const double *positions, size_t vertex_count, const uint32_t *corners,
                          const uint32_t *face_starts, size_t face_count) {
    FW_SCOPED_ARENA(arena);
    fw_context *ctx = fw_session_begin(session);
    if (!ctx || !fw_argument_count(ctx, vertex_count, "vertices", ctx->limits.vertices) ||
        !fw_check_limit(ctx, face_count, "faces", FW_CORNERS_PER_VERTEX * ctx->limits.vertices / 3, NULL) ||
        (face_starts && !check_face_starts(ctx, face_starts, face_count)))
        return NULL;
    size_t corner_count = face_starts ? face_starts[face_count] : 3 * face_count;
    fw_mesh *mesh = fw_mesh_allocate(ctx, &arena, vertex_count, face_count, corner_count);
    if (!mesh || !fw_argument_points(ctx, positions, vertex_count, "positions") ||
        !fw_argument_vertices(ctx, corners, corner_count, "corners", vertex_count))
        return NULL;
    memcpy(mesh->positions, positions, vertex_count * sizeof *mesh->positions);
    if (corner_count > 0)
        memcpy(mesh->corners, corners, corner_count * sizeof *corners);
    for (uint32_t face = 0; face < face_count; face++)
        mesh->face_starts[face] = face_starts ? face_starts[face] : 3 * face;
    mesh->bounds = fw_box_around(mesh->positions, vertex_count);
    return wrap(ctx, &arena, mesh);
}

fw_model *fw_model_retain(const fw_model *model) {
    fw_model *shared = (fw_model *)model;
    atomic_fetch_add(&shared->owners, 1);
    return shared;
}

void fw_model_free(fw_model *model) {
    if (model && atomic_fetch_sub(&model->owners, 1) == 1)
        fw_release_own_arena(&model->arena);
}

size_t fw_model_vertex_count(const fw_model *model) {
    return model ? model->mesh->vertex_count : 0;
}

size_t fw_model_face_count(const fw_model *model) {
    return model ? model->mesh->face_count : 0;
}

const double *fw_model_positions(const fw_model *model) {
    return model ? (const double *)model->mesh->positions : NULL;
}

const uint32_t *fw_model_corners(const fw_model *model) {
    return model ? model->mesh->corners : NULL;
}

const uint32_t *fw_model_face_starts(const fw_model *model) {
    return model ? model->mesh->face_starts : NULL;
}
