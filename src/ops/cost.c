#include "ops/cost.h"

/* One core's pace, roughly. These only tell large work from small. */
#define KERNELS_PER_SECOND 1e9
#define OPERATIONS_PER_SECOND 2e10
#define CLONED_VERTICES_PER_SECOND 4e6 /* for each shape, with writing it */
#define FITTED_VERTICES_PER_SECOND 2e5

/* What the layered kernel comes to by default. */
#define USUAL_LAYERS 6

/* On the scan of a head, a shape moves one in so many vertices. */
#define VERTICES_PER_DELTA 4

/* Bytes, as measured on heads of a quarter of a million to a million vertices. */
enum {
    /* For each vertex: its surface and anatomy, with the result. */
    SURFACE_BYTES = 160,
    REFERENCE_BYTES = 290,
    BINDING_BYTES = 740,

    /* For each delta. */
    SHAPE_BYTES = sizeof(uint32_t) + sizeof(fw_vec3),
    FLOAT_DELTA_BYTES = 3 * sizeof(float),
    GLTF_DELTA_BYTES = 24,
    SHADED_DELTA_BYTES = 45,
    FBX_DELTA_BYTES = 20,

    /* For each corner of a face. Shading is what fw_shape_normals holds at least; the rest are whole writers. */
    LEAST_SHADING_BYTES = 56,
    SHADING_BYTES = 100,
    FOLLOWING_BYTES = 70,
    NEW_GLTF_BYTES = 50,
    NEW_FBX_BYTES = 140,
    TEXT_CORNER_BYTES = 10,

    /* For each vertex in text. The least is "v 0 0 0\n" or "[0,0,0],". */
    LEAST_TEXT_BYTES = 8,
    TEXT_BYTES = 40
};

typedef struct result_size {
    size_t shapes, deltas;
    bool has_moved;
    bool is_certain; /* and not a guess, as the deltas are before the work */
} result_size;

static fw_cost cost_of_gltf(const fw_mesh *mesh, const fw_output *output, result_size result) {
    bool is_new = !fw_keeps_its_file(mesh, output->format.mesh);
    bool is_shaded = result.shapes > 0 && output->normals == FW_NORMALS_UPDATE && (is_new || mesh->normal_count > 0);
    size_t per_corner = (is_shaded ? SHADING_BYTES : 0U) + (is_new ? NEW_GLTF_BYTES : 0U);
    return (fw_cost){.least_bytes = fw_max_size(is_shaded ? LEAST_SHADING_BYTES * mesh->corner_count : 0,
                                                result.is_certain ? FLOAT_DELTA_BYTES * result.deltas : 0),
                     .likely_bytes = per_corner * mesh->corner_count +
                                     (is_shaded ? SHADED_DELTA_BYTES : GLTF_DELTA_BYTES) * result.deltas};
}

static fw_cost cost_of_writing(const fw_mesh *mesh, const fw_output *output, result_size result) {
    fw_format format = output->format.mesh;
    size_t corners = mesh->corner_count;
    fw_cost cost = {0};
    if (fw_is_gltf_format(format)) {
        cost = cost_of_gltf(mesh, output, result);
    } else if (format == FW_FORMAT_FBX) {
        cost.likely_bytes =
            FBX_DELTA_BYTES * result.deltas + (fw_keeps_its_file(mesh, format) ? 0 : NEW_FBX_BYTES * corners);
    } else if (format != FW_FORMAT_F32) {
        /* A zip has the whole mesh for each shape, and dense JSON all its vertices. */
        bool is_zip = output->format.container == FW_CONTAINER_ZIP;
        size_t copies = is_zip || (format == FW_FORMAT_JSON && !output->sparse) ? result.shapes : 0;
        cost.least_bytes = LEAST_TEXT_BYTES * copies * mesh->vertex_count;
        cost.likely_bytes = (1 + copies) * ((copies && !is_zip ? TEXT_BYTES / 2 : TEXT_BYTES) * mesh->vertex_count +
                                            (is_zip ? TEXT_CORNER_BYTES * corners : 0));
    }
    if (result.has_moved && mesh->normal_count > 0 && output->normals == FW_NORMALS_UPDATE)
        cost.likely_bytes = fw_max_size(cost.likely_bytes, FOLLOWING_BYTES * corners);
    if (mesh->file && fw_keeps_its_file(mesh, format))
        cost.likely_bytes += mesh->file->bytes.size;

    /* New shapes may give way to the mesh's own, or share their data. */
    cost.least_bytes = mesh->shape_count > 0 ? 0 : cost.least_bytes;
    return cost;
}

/* `held` is what the work keeps until its result is written. */
static bool expect_work(fw_context *ctx, const fw_mesh *mesh, const fw_output *output, size_t shapes, size_t held,
                        double seconds) {
    result_size result = {shapes, shapes * mesh->vertex_count / VERTICES_PER_DELTA, .has_moved = shapes == 0};
    fw_cost cost = cost_of_writing(mesh, output, result);
    cost.likely_bytes += held + SHAPE_BYTES * result.deltas;
    cost.seconds = seconds + (double)(shapes * mesh->vertex_count) / CLONED_VERTICES_PER_SECOND;
    return fw_expect(ctx, cost);
}

bool fw_expect_warp(fw_context *ctx, const fw_mesh *mesh, size_t landmarks, const fw_rbf_settings *settings) {
    double count = (double)landmarks;
    size_t layers = settings->layers > 0 ? settings->layers : settings->kernel == FW_KERNEL_LAYERED ? USUAL_LAYERS : 1;
    double seconds = count * ((double)mesh->vertex_count + count) * (double)layers / KERNELS_PER_SECOND +
                     count * count * count / OPERATIONS_PER_SECOND;

    /* Landmarks that coincide are merged, so the matrix is not certain. It is asked for at once, anyway. */
    bool may_use_surface = settings->kernel == FW_KERNEL_AUTO || settings->kernel == FW_KERNEL_SURFACE;
    size_t per_vertex = may_use_surface ? SURFACE_BYTES : sizeof(fw_vec3);
    return fw_expect(ctx,
                     (fw_cost){0, landmarks * landmarks * sizeof(double) + per_vertex * mesh->vertex_count, seconds});
}

bool fw_expect_transfer(fw_context *ctx, const fw_mesh *source, const fw_mesh *mesh, size_t shapes,
                        const fw_output *output) {
    size_t vertices = source->vertex_count + mesh->vertex_count;
    return expect_work(ctx, mesh, output, shapes, SURFACE_BYTES * vertices,
                       (double)vertices / FITTED_VERTICES_PER_SECOND);
}

bool fw_expect_wrap(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference, const fw_output *output) {
    size_t vertices = mesh->vertex_count + reference->vertex_count;
    return expect_work(ctx, mesh, output, output->as_shape != NULL,
                       SURFACE_BYTES * mesh->vertex_count + REFERENCE_BYTES * reference->vertex_count,
                       (double)vertices / FITTED_VERTICES_PER_SECOND);
}

bool fw_expect_refit(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *before, size_t shapes,
                     const fw_output *output) {
    size_t vertices = mesh->vertex_count + before->vertex_count;
    return expect_work(ctx, mesh, output, shapes,
                       BINDING_BYTES * mesh->vertex_count + REFERENCE_BYTES * before->vertex_count,
                       (double)vertices / FITTED_VERTICES_PER_SECOND);
}

bool fw_check_room_to_write(fw_context *ctx, const fw_edit *edit, const fw_output *output) {
    result_size result = {edit->shape_count, .has_moved = edit->positions, .is_certain = true};
    for (size_t s = 0; s < edit->shape_count; s++)
        result.deltas += edit->shapes[s].count;
    return fw_check_cost(ctx, cost_of_writing(edit->mesh, output, result));
}
