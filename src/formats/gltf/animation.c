#include <stdio.h>

#include "formats/gltf/job.h"

struct fw_gltf_samplers {
    cJSON *channels; /* that use them */
    cJSON *list, **items;
    size_t count;
    size_t *users; /* for each that the animation came with */
};

cJSON *fw_gltf_own_sampler(fw_gltf_editor *editor, fw_gltf_samplers *samplers, cJSON *channel) {
    uint32_t index = fw_gltf_index(channel, "sampler");
    if (--samplers->users[index] == 0)
        return samplers->items[index];
    fw_gltf_put_number(editor, channel, "sampler", (double)samplers->count++);
    return fw_gltf_put(editor, samplers->list, NULL, fw_gltf_copy(editor, samplers->items[index]));
}

cJSON *fw_gltf_channels_of(const fw_gltf_samplers *samplers) {
    return samplers->channels;
}

bool fw_gltf_edit_channels(fw_gltf_job *job, fw_gltf_channel_edit *edit, const void *argument) {
    cJSON *animations = fw_gltf_get(job->editor->root, "animations"), *animation = NULL, *channel = NULL;
    cJSON_ArrayForEach (animation, animations) {
        FW_SCOPED_ARENA(scratch);
        cJSON *channels = fw_gltf_get(animation, "channels"), *list = fw_gltf_get(animation, "samplers");
        size_t count = (size_t)cJSON_GetArraySize(list);
        fw_gltf_samplers samplers = {channels, list, fw_gltf_items(job->editor, list, 0), count,
                                     FW_NEW(job->editor->ctx, &scratch, size_t, count)};
        if (!samplers.items || !samplers.users)
            return false;
        cJSON_ArrayForEach (channel, channels) {
            if (fw_gltf_index(channel, "sampler") != FW_NONE)
                samplers.users[fw_gltf_index(channel, "sampler")]++;
        }
        cJSON_ArrayForEach (channel, channels) {
            if (fw_gltf_index(channel, "sampler") != FW_NONE && !edit(job, &samplers, channel, argument))
                return false;
        }
    }
    return !job->editor->has_failed;
}

/* Which of the "nodes" or "meshes" has its weights, all of them, set by a channel; or FW_NONE. */
static uint32_t weighted_item(const cJSON *channel, const char *array, size_t count) {
    const char *property = NULL;
    uint32_t item = fw_gltf_channel_item(channel, array, count, &property);
    return item != FW_NONE && strcmp(property, "weights") == 0 ? item : FW_NONE;
}

static void aim_at_weights(fw_gltf_editor *editor, cJSON *channel, const char *array, size_t item) {
    cJSON *target = fw_gltf_get(channel, "target");
    cJSON *pointing = fw_gltf_get(fw_gltf_get(target, "extensions"), "KHR_animation_pointer");
    char pointer[48];
    snprintf(pointer, sizeof pointer, "/%s/%zu/weights", array, item);
    if (fw_gltf_get(pointing, "pointer"))
        fw_gltf_put(editor, pointing, "pointer", cJSON_CreateString(pointer));
    if (fw_gltf_get(target, "node") && strcmp(array, "nodes") == 0)
        fw_gltf_put_number(editor, target, "node", (double)item);
}

bool fw_gltf_pass_weight_channels(fw_gltf_job *job, const char *array, size_t from, size_t to, bool as_well) {
    fw_gltf_editor *editor = job->editor;
    cJSON *animations = fw_gltf_get(editor->root, "animations"), *animation = NULL, *channel = NULL;
    cJSON_ArrayForEach (animation, animations) {
        cJSON *channels = fw_gltf_get(animation, "channels");
        cJSON_ArrayForEach (channel, channels) {
            if (weighted_item(channel, array, from + 1) == from)
                aim_at_weights(editor,
                               as_well ? fw_gltf_put(editor, channels, NULL, fw_gltf_copy(editor, channel)) : channel,
                               array, to);
        }
    }
    return !editor->has_failed && fw_check_running(editor->ctx);
}

static bool widen_sampler(fw_gltf_job *job, cJSON *sampler, size_t old_width, size_t width) {
    FW_SCOPED_ARENA(scratch);
    uint32_t accessor = fw_gltf_index(sampler, "output");
    size_t count = 0;
    if (accessor >= job->scene->document->accessors.count)
        return true;
    if (!fw_gltf_count(&job->decoder, accessor, &count))
        return false;
    if (count % old_width != 0)
        return fw_fail(job->editor->ctx, FW_ERROR_INVALID_FILE,
                       "accessors[%u] has %zu weights, which do not fit %zu morph targets", accessor, count, old_width);
    size_t rows = count / old_width;
    const double *narrow = fw_gltf_decode(&job->decoder, &scratch, accessor, count, 1);
    double *wide = narrow ? FW_NEW(job->editor->ctx, &scratch, double, rows *width) : NULL;
    if (!wide)
        return false;
    for (size_t row = 0; row < rows; row++)
        memcpy(wide + row * width, narrow + row * old_width, old_width * sizeof *wide);
    fw_gltf_put_number(job->editor, sampler, "output",
                       fw_gltf_add_floats(job->editor, wide, rows * width, 1, FW_GLTF_FOR_OTHER, accessor));
    return !job->editor->has_failed;
}

/* The instance that each node shows, and that each mesh with added targets belongs to. */
typedef struct instance_index {
    size_t mesh_count;
    uint32_t *of_node, *of_mesh;
} instance_index;

static bool widen_channel(fw_gltf_job *job, fw_gltf_samplers *samplers, cJSON *channel, const void *argument) {
    const instance_index *index = argument;
    uint32_t node = weighted_item(channel, "nodes", job->node_count);
    uint32_t mesh = weighted_item(channel, "meshes", index->mesh_count);
    uint32_t instance = node != FW_NONE ? index->of_node[node] : mesh != FW_NONE ? index->of_mesh[mesh] : FW_NONE;
    if (instance == FW_NONE)
        return true;
    size_t old_width = job->scene->instances[instance].target_count, width = job->target_counts[instance];
    return old_width == 0 || width <= old_width ||
           widen_sampler(job, fw_gltf_own_sampler(job->editor, samplers, channel), old_width, width);
}

bool fw_gltf_widen_animations(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    size_t mesh_count = (size_t)cJSON_GetArraySize(fw_gltf_get(job->editor->root, "meshes"));
    instance_index index = {mesh_count, fw_arena_unset_indices(job->editor->ctx, &scratch, job->node_count),
                            fw_arena_unset_indices(job->editor->ctx, &scratch, mesh_count)};
    if (!index.of_node || !index.of_mesh)
        return false;
    for (uint32_t i = 0; i < job->scene->instance_count; i++) {
        const fw_gltf_instance *instance = &job->scene->instances[i];
        if (!job->takes_shapes[i])
            continue;
        if (instance->node != FW_NONE)
            index.of_node[instance->node] = i;
        index.of_mesh[instance->node == FW_NONE ? instance->mesh : fw_gltf_index(job->nodes[instance->node], "mesh")] =
            i;
    }
    return fw_gltf_edit_channels(job, widen_channel, &index);
}

static bool add_times(fw_gltf_editor *editor, const fw_shape_animation *animation, uint32_t *accessor) {
    FW_SCOPED_ARENA(scratch);
    double *times = FW_NEW(editor->ctx, &scratch, double, animation->frame_count);
    for (size_t f = 0; times && f < animation->frame_count; f++) {
        times[f] = fw_animation_time(animation, f);
        if (!(times[f] >= 0 && times[f] <= FW_MAX_COORDINATE) || (f > 0 && (float)times[f] <= (float)times[f - 1]))
            return fw_fail(editor->ctx, FW_ERROR_INVALID_FIELD,
                           "glTF cannot hold frame %zu at %g s: times must start from 0 and differ as floats", f,
                           times[f]);
    }
    if (times)
        *accessor = fw_gltf_add_floats(editor, times, animation->frame_count, 1, FW_GLTF_FOR_OTHER, FW_NONE);
    return times != NULL;
}

static uint32_t column_named(const fw_shape_animation *animation, const char *name) {
    for (uint32_t k = 0; k < animation->shape_count; k++)
        if (strcmp(animation->shape_names[k], name) == 0)
            return k;
    return FW_NONE;
}

/* For each of an instance's `width` targets, the animation's column or FW_NONE. True if there is any. */
static bool find_columns(const fw_gltf_job *job, size_t index, const uint32_t *slots, size_t width, uint32_t *columns) {
    const fw_mesh_output *output = job->output;
    const fw_gltf_instance *instance = &job->scene->instances[index];
    for (size_t t = 0; t < instance->target_count; t++)
        columns[t] = column_named(output->animation, instance->target_names[t]);
    for (size_t s = 0; slots && s < output->added_shape_count; s++)
        columns[slots[s]] = column_named(output->animation, output->added_shapes[s].name);
    for (size_t t = 0; t < width; t++)
        if (columns[t] != FW_NONE)
            return true;
    return false;
}

/* A channel sets all of a node's weights, so the targets that are not animated hold their resting ones. */
static bool add_weights(fw_gltf_job *job, size_t instance, const uint32_t *columns, size_t width, cJSON *sampler) {
    FW_SCOPED_ARENA(scratch);
    const fw_shape_animation *animation = job->output->animation;
    double *rows = FW_NEW(job->editor->ctx, &scratch, double, animation->frame_count *width);
    if (!rows)
        return false;
    const cJSON *node = job->nodes[job->scene->instances[instance].node];
    const cJSON *own = fw_gltf_get(node, "weights");
    const cJSON *mesh = cJSON_GetArrayItem(fw_gltf_get(job->editor->root, "meshes"), (int)fw_gltf_index(node, "mesh"));
    fw_json resting = {.node = own ? own : fw_gltf_get(mesh, "weights")};
    for (size_t f = 0; f < animation->frame_count; f++) {
        FW_JSON_EACH (weight, &resting)
            if (weight.index < width)
                rows[f * width + weight.index] = weight.node->valuedouble;
        for (size_t t = 0; t < width; t++)
            if (columns[t] != FW_NONE)
                rows[f * width + t] = animation->weights[f * animation->shape_count + columns[t]];
    }
    fw_gltf_put_number(
        job->editor, sampler, "output",
        fw_gltf_add_floats(job->editor, rows, animation->frame_count * width, 1, FW_GLTF_FOR_OTHER, FW_NONE));
    return !job->editor->has_failed;
}

/* One with the same name is emptied and used again. */
static cJSON *start_animation(fw_gltf_editor *editor, const char *name) {
    cJSON *list = fw_gltf_array(editor, editor->root, "animations"), *animation = NULL;
    cJSON_ArrayForEach (animation, list) {
        const char *other = cJSON_GetStringValue(fw_gltf_get(animation, "name"));
        if (name && other && strcmp(name, other) == 0)
            break;
    }
    if (!animation)
        animation = fw_gltf_object(editor, list, NULL);
    if (name)
        fw_gltf_put(editor, animation, "name", cJSON_CreateString(name));
    fw_gltf_put(editor, animation, "samplers", cJSON_CreateArray());
    fw_gltf_put(editor, animation, "channels", cJSON_CreateArray());
    return animation;
}

bool fw_gltf_add_animation(fw_gltf_job *job, uint32_t *const *slots) {
    fw_gltf_editor *editor = job->editor;
    uint32_t times = 0;
    if (job->output->animation->frame_count == 0)
        return true;
    if (job->scene->instances[0].node == FW_NONE)
        return fw_fail(editor->ctx, FW_ERROR_INVALID_FILE,
                       "no node of the glTF shows a mesh, so there is none to animate");
    if (!add_times(editor, job->output->animation, &times))
        return false;
    cJSON *animation = start_animation(editor, job->output->animation->name);
    size_t count = 0;
    for (size_t i = 0; i < job->scene->instance_count; i++) {
        FW_SCOPED_ARENA(scratch);
        size_t width = slots[i] ? job->target_counts[i] : job->scene->instances[i].target_count;
        uint32_t *columns = fw_arena_unset_indices(editor->ctx, &scratch, width);
        if (!columns || !fw_check_running(editor->ctx))
            return false;
        if (!find_columns(job, i, slots[i], width, columns))
            continue;
        cJSON *sampler = fw_gltf_object(editor, fw_gltf_get(animation, "samplers"), NULL);
        fw_gltf_put_number(editor, sampler, "input", times);
        cJSON *channel = fw_gltf_object(editor, fw_gltf_get(animation, "channels"), NULL);
        fw_gltf_put_number(editor, channel, "sampler", (double)count++);
        cJSON *target = fw_gltf_object(editor, channel, "target");
        fw_gltf_put_number(editor, target, "node", job->scene->instances[i].node);
        fw_gltf_put(editor, target, "path", cJSON_CreateString("weights"));
        if (!add_weights(job, i, columns, width, sampler))
            return false;
    }
    return true;
}
