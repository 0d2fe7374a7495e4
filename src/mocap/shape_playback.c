#include "mocap/shape_playback.h"

#include "base/text.h"
#include "mesh/shape_names.h"

/* No animator drives a shape this many times over, so a take that does counts in percent, as Unity and FBX do. */
#define LEAST_PERCENT_PEAK 5

static bool fail_with_nothing_driven(fw_context *ctx, const fw_mesh *mesh, const fw_shape_take *take) {
    char columns[100] = "";
    char shapes[100] = "";
    if (mesh->shape_count == 0)
        return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                       "the mesh has no shapes for the take's weights to drive; rig it first, or give landmarks for a "
                       "take of markers");
    for (size_t k = 0; k < take->column_count; k++)
        fw_list_append(columns, sizeof columns, take->names[k]);
    for (size_t s = 0; s < mesh->shape_count; s++)
        fw_list_append(shapes, sizeof shapes, mesh->shapes[s].name);
    return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                   "none of the take's columns (%s) names one of the mesh's shapes (%s); a take of markers needs "
                   "landmarks",
                   columns, shapes);
}

bool fw_start_playback(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape_take *take,
                       fw_shape_playback *playback) {
    FW_SCOPED_ARENA(scratch);
    const char **shapes = FW_NEW_UNSET(ctx, &scratch, const char *, mesh->shape_count);
    bool *drives = FW_NEW(ctx, &scratch, bool, take->column_count);
    *playback = (fw_shape_playback){.mesh = mesh, .take = *take, .unit = 1};
    playback->idle_columns = FW_NEW_UNSET(ctx, arena, const char *, take->column_count);
    if (!shapes || !drives || !playback->idle_columns)
        return false;
    for (size_t s = 0; s < mesh->shape_count; s++)
        shapes[s] = mesh->shapes[s].name;
    playback->column_of = fw_match_shape_names(ctx, arena, shapes, mesh->shape_count, take->names, take->column_count);
    if (!playback->column_of)
        return false;

    for (size_t s = 0; s < mesh->shape_count; s++)
        if (playback->column_of[s] != FW_NONE)
            drives[playback->column_of[s]] = true;
    for (size_t k = 0; k < take->column_count; k++)
        if (!drives[k])
            playback->idle_columns[playback->idle_count++] = take->names[k];

    /* Only the columns that drive are asked, since others may hold angles in degrees. */
    for (size_t i = 0; i < take->row_count * take->column_count; i++)
        if (take->weights[i] > LEAST_PERCENT_PEAK && drives[i % take->column_count])
            playback->unit = 100;
    return playback->idle_count < take->column_count || fail_with_nothing_driven(ctx, mesh, take);
}

double fw_playback_frame_count(const fw_shape_playback *playback, double fps) {
    return round(playback->take.times[playback->take.row_count - 1] * fps) + 1;
}

void fw_playback_weights(const fw_shape_playback *playback, double seconds, double *weights) {
    const fw_shape_take *take = &playback->take;

    /* Bisect for the rows on either side. */
    size_t before = 0;
    size_t after = take->row_count - 1;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(take->times[middle] <= seconds ? &before : &after) = middle;
    }
    double span = take->times[after] - take->times[before];
    double share = span > 0 ? fw_clamp((seconds - take->times[before]) / span, 0, 1) : 0;

    const double *from = take->weights + before * take->column_count;
    const double *to = take->weights + after * take->column_count;
    for (size_t s = 0; s < playback->mesh->shape_count; s++) {
        uint32_t k = playback->column_of[s];
        weights[s] = k == FW_NONE ? 0 : ((1 - share) * from[k] + share * to[k]) / playback->unit;
    }
}

void fw_playback_positions(const fw_shape_playback *playback, const double *weights, fw_vec3 *positions) {
    const fw_mesh *mesh = playback->mesh;
    memcpy(positions, mesh->positions, mesh->vertex_count * sizeof *positions);
    for (size_t s = 0; s < mesh->shape_count; s++) {
        const fw_shape *shape = &mesh->shapes[s];
        for (size_t i = 0; weights[s] != 0 && i < shape->count; i++)
            positions[shape->vertices[i]] = fw_add_scaled(positions[shape->vertices[i]], shape->deltas[i], weights[s]);
    }
}
