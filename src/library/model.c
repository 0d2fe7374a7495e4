#include "facewarp/model.h"

#include "formats/mesh_file.h"
#include "library/arguments.h"
#include "library/handles.h"

#define MAX_FILES ((size_t)4000)

/* The model takes over the arena that holds the mesh. */
static fw_model *wrap(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_model *model = mesh ? FW_NEW(ctx, arena, fw_model, 1) : NULL;
    if (model)
        *model = (fw_model){fw_take_arena(arena), 1, mesh};
    return model;
}

typedef struct file_set {
    fw_context *ctx;
    fw_arena *arena;
    const fw_model_file *files;
    size_t count;
    const char **copies; /* of the files that the mesh has asked for */
    bool has_failed;
} file_set;

static bool find_file(void *self, fw_bytes name, fw_bytes *content) {
    file_set *set = self;
    for (int is_exact = 1; is_exact >= 0; is_exact--) {
        for (size_t i = 0; i < set->count; i++) {
            const fw_model_file *file = &set->files[i];
            if (!fw_is_companion_named(file->name, name, is_exact))
                continue;
            if (!set->copies[i])
                set->copies[i] = fw_arena_copy(set->ctx, set->arena, (fw_bytes){file->bytes, file->size});
            set->has_failed |= !set->copies[i];
            if (set->copies[i])
                *content = (fw_bytes){set->copies[i], file->size};
            return set->copies[i];
        }
    }
    return false;
}

static bool check_files(fw_context *ctx, const fw_model_file *files, size_t count) {
    if (!fw_check_limit(ctx, count, "files", MAX_FILES, NULL) || (count > 0 && !fw_argument_given(ctx, files, "files")))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!fw_argument_given(ctx, files[i].name, "name") || !fw_argument_given(ctx, files[i].bytes, "bytes") ||
            !fw_check_limit(ctx, files[i].size, "bytes", UINT32_MAX, NULL))
            return fw_fail_within(ctx, "files[%zu]", i);
    return true;
}

fw_model *fw_model_read(fw_session *session, const void *bytes, size_t size) {
    return fw_model_read_with(session, bytes, size, NULL, 0);
}

fw_model *fw_model_read_with(fw_session *session, const void *bytes, size_t size, const fw_model_file *files,
                             size_t file_count) {
    FW_SCOPED_CALL(call);
    fw_arena *arena = &call.arena;
    fw_context *ctx = fw_session_begin_call(session, &call);
    if (!ctx || !fw_argument_given(ctx, bytes, "bytes") || !fw_check_limit(ctx, size, "bytes", UINT32_MAX, NULL) ||
        !check_files(ctx, files, file_count))
        return NULL;
    const char *copy = fw_arena_copy(ctx, arena, (fw_bytes){bytes, size});
    file_set set = {ctx, arena, files, file_count, FW_NEW(ctx, arena, const char *, file_count), false};
    if (!copy || !set.copies)
        return NULL;
    const fw_mesh *mesh = fw_read_mesh_with(ctx, arena, (fw_bytes){copy, size}, &(fw_companions){find_file, &set});
    return mesh && !set.has_failed && fw_op_passes(&call.op) ? wrap(ctx, arena, mesh) : NULL;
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
