/* Brings an FBX file up to date with its mesh, step by step. */
#include "formats/fbx/channels.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/file.h"
#include "formats/fbx/job.h"
#include "formats/fbx/take.h"
#include "mesh/shape_part.h"

/* A matrix that changes by less has only been inverted and multiplied. */
#define SMALLEST_TURN 1e-9

static bool is_turned(const fw_affine *before, const fw_affine *after) {
    for (size_t k = 0; k < 3; k++)
        if (fw_distance(before->linear.rows[k], after->linear.rows[k]) >
            SMALLEST_TURN * fw_length(before->linear.rows[k]))
            return true;
    return false;
}

/* A vertex's normals turn when its neighbour across a seam moves, though that may be another instance's. */
static bool find_changes(fw_fbx_job *job) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh_output *output = job->output;
    const fw_mesh *mesh = output->mesh;
    bool *is_shaded_anew = FW_NEW(job->tree->ctx, &scratch, bool, mesh->vertex_count);
    job->changes = is_shaded_anew ? fw_fbx_allocate(job->tree, job->scene->instance_count) : NULL;
    if (!job->changes)
        return false;
    for (size_t c = 0; output->normals && output->normals != mesh->normals && c < mesh->corner_count; c++) {
        uint32_t normal = fw_mesh_corner_normal(mesh, c);
        is_shaded_anew[mesh->corners[c]] |=
            normal != FW_NONE && !fw_equal(output->normals[normal], mesh->normals[normal]);
    }

    for (size_t i = 0; i < job->scene->instance_count; i++) {
        const fw_fbx_instance *before = &job->source->instances[i], *after = &job->scene->instances[i];
        bool changes = job->takes_shapes[i];
        for (size_t v = 0; !changes && v < after->vertex_count; v++)
            changes = is_shaded_anew[after->first_vertex + v] ||
                      !fw_equal(fw_fbx_moved_point(job, after, v), after->points[v]) ||
                      is_turned(fw_fbx_to_world(before, v), fw_fbx_to_world(after, v));
        for (size_t c = 0; !changes && c < before->channel_count; c++)
            changes =
                fw_output_changes_shape(output, before->channels[c].shape, after->first_vertex, after->vertex_count);
        job->changes[i] = changes;
    }
    return true;
}

static bool outgrows_channels(const void *argument, const fw_shape *shape, size_t index) {
    const fw_fbx_scene *scene = argument;
    FW_FBX_EACH_INSTANCE (instance, scene) {
        bool lacks_target = fw_shape_part(shape, instance->first_vertex, instance->vertex_count).count > 0;
        for (size_t c = 0; lacks_target && c < instance->channel_count; c++)
            lacks_target = instance->channels[c].shape != index || !instance->channels[c].target;
        if (lacks_target)
            return true;
    }
    return false;
}

bool fw_fbx_rewrite(fw_context *ctx, const fw_mesh_output *wanted, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = wanted->mesh;
    fw_mesh_output output = *wanted;
    fw_fbx_job job = {.tree = fw_fbx_open(ctx, &scratch, mesh->file->bytes), .output = &output};
    job.source = job.scene = job.tree ? fw_fbx_survey(job.tree) : NULL;
    if (!job.scene || !fw_add_outgrown_shapes(ctx, &scratch, &output, outgrows_channels, job.scene))
        return false;
    job.takes_shapes = fw_fbx_choose_takers(job.scene, output.added_shapes, output.added_shape_count);
    if (output.normals_mode == FW_NORMALS_DROP)
        fw_fbx_drop_normals(&job);

    /* Joints go first, since they decide the space that the control points are written in. */
    bool moves = output.positions != mesh->positions;
    return job.takes_shapes && (!moves || mesh->joint_count == 0 || fw_fbx_move_joints(&job)) && find_changes(&job) &&
           fw_fbx_separate(&job) && ((!moves && output.own_shapes == mesh->shapes) || fw_fbx_move(&job)) &&
           fw_fbx_add_shapes(job.scene, job.takes_shapes, output.added_shapes, output.added_shape_count, &output) &&
           (!output.animation || fw_fbx_add_take(job.tree, output.animation)) && fw_fbx_save(job.tree, out);
}

bool fw_fbx_arrange(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                    fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    (void)format;
    fw_fbx_tree *tree = fw_fbx_open(ctx, &scratch, mesh->file->bytes);
    fw_fbx_scene *scene = tree ? fw_fbx_survey(tree) : NULL;
    return scene && fw_fbx_keep_shapes(scene, kept, count) && fw_fbx_save(tree, out);
}
