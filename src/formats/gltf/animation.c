#include <stdlib.h>

#include "base/text.h"
#include "formats/gltf/rewrite.h"

/* The node whose weights, all of them, a channel sets; or FW_NONE. */
static size_t weighted_node(const cJSON *channel) {
    const cJSON *target = fw_gltf_get(channel, "target");
    const char *path = cJSON_GetStringValue(fw_gltf_get(target, "path"));
    if (path && strcmp(path, "weights") == 0)
        return fw_gltf_index(target, "node");
    const char *pointer = cJSON_GetStringValue(
        fw_gltf_get(fw_gltf_get(fw_gltf_get(target, "extensions"), "KHR_animation_pointer"), "pointer"));
    if (!pointer || !fw_starts_with(fw_bytes_of(pointer), "/nodes/"))
        return FW_NONE;
    char *end = NULL;
    size_t node = strtoul(pointer + strlen("/nodes/"), &end, 10);
    return strcmp(end, "/weights") == 0 ? node : FW_NONE;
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

static bool widen_animation(fw_gltf_job *job, cJSON *animation, const uint32_t *instance_of) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = job->editor;
    cJSON *list = fw_gltf_get(animation, "samplers"), *channels = fw_gltf_get(animation, "channels"), *channel = NULL;
    size_t count = (size_t)cJSON_GetArraySize(list);
    cJSON **samplers = fw_gltf_items(editor, list, 0);
    size_t *users = FW_NEW(editor->ctx, &scratch, size_t, count);
    if (!samplers || !users)
        return false;
    cJSON_ArrayForEach (channel, channels) {
        if (fw_gltf_index(channel, "sampler") != FW_NONE)
            users[fw_gltf_index(channel, "sampler")]++;
    }
    cJSON_ArrayForEach (channel, channels) {
        size_t node = weighted_node(channel);
        uint32_t index = fw_gltf_index(channel, "sampler");
        if (index == FW_NONE || node >= job->scene->document->nodes.count || instance_of[node] == FW_NONE)
            continue;
        size_t old_width = job->scene->instances[instance_of[node]].target_count,
               width = job->target_counts[instance_of[node]];
        if (old_width == 0 || width <= old_width)
            continue;
        cJSON *sampler = samplers[index];
        if (--users[index] > 0) {
            sampler = fw_gltf_put(editor, list, NULL, fw_gltf_copy(editor, sampler));
            fw_gltf_put_number(editor, channel, "sampler", (double)count++);
        }
        if (!widen_sampler(job, sampler, old_width, width))
            return false;
    }
    return true;
}

bool fw_gltf_widen_animations(fw_gltf_job *job) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_scene *scene = job->scene;
    uint32_t *instance_of = fw_arena_unset_indices(job->editor->ctx, &scratch, scene->document->nodes.count);
    if (!instance_of)
        return false;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].node != FW_NONE)
            instance_of[scene->instances[i].node] = i;
    cJSON *animations = fw_gltf_get(job->editor->root, "animations"), *animation = NULL;
    cJSON_ArrayForEach (animation, animations) {
        if (!widen_animation(job, animation, instance_of))
            return false;
    }
    return true;
}

static bool add_times(fw_gltf_editor *editor, const fw_shape_animation *animation, uint32_t *accessor) {
    FW_SCOPED_ARENA(scratch);
    double *times = FW_NEW(editor->ctx, &scratch, double, animation->frame_count);
    for (size_t f = 0; times && f < animation->frame_count; f++) {
        times[f] = animation->start + (double)f / animation->fps;
        if (!(times[f] >= 0 && times[f] <= FW_MAX_COORDINATE) || (f > 0 && (float)times[f] <= (float)times[f - 1]))
            return fw_fail(editor->ctx, FW_ERROR_INVALID_FIELD,
                           "glTF cannot hold frame %zu at %g s: times must start from 0 and differ as floats", f,
                           times[f]);
    }
    if (times)
        *accessor = fw_gltf_add_floats(editor, times, animation->frame_count, 1, FW_GLTF_FOR_OTHER, FW_NONE);
    return times != NULL;
}

/* A channel sets all of a node's weights, so the targets that are not animated hold their resting ones. */
static bool add_weights(fw_gltf_job *job, size_t instance, const uint32_t *slots, cJSON *sampler) {
    FW_SCOPED_ARENA(scratch);
    const fw_shape_animation *animation = job->output->animation;
    size_t width = job->target_counts[instance], shape_count = job->output->added_shape_count;
    double *rows = FW_NEW(job->editor->ctx, &scratch, double, animation->frame_count *width);
    if (!rows)
        return false;
    const cJSON *own = fw_gltf_get(job->nodes[job->scene->instances[instance].node], "weights");
    fw_json resting = {.node = own ? own : fw_gltf_get(job->meshes[instance], "weights")};
    size_t still = job->output->still_shape_count;
    for (size_t f = 0; f < animation->frame_count; f++) {
        FW_JSON_EACH (weight, &resting)
            rows[f * width + weight.index] = weight.node->valuedouble;
        for (size_t s = still; s < shape_count; s++)
            rows[f * width + slots[s]] = animation->weights[f * (shape_count - still) + s - still];
    }
    fw_gltf_put_number(
        job->editor, sampler, "output",
        fw_gltf_add_floats(job->editor, rows, animation->frame_count * width, 1, FW_GLTF_FOR_OTHER, FW_NONE));
    return !job->editor->has_failed;
}

/* One with the same name is emptied and used again, since its shapes have just been replaced. */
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
        if (!slots[i])
            continue;
        cJSON *sampler = fw_gltf_object(editor, fw_gltf_get(animation, "samplers"), NULL);
        fw_gltf_put_number(editor, sampler, "input", times);
        cJSON *channel = fw_gltf_object(editor, fw_gltf_get(animation, "channels"), NULL);
        fw_gltf_put_number(editor, channel, "sampler", (double)count++);
        cJSON *target = fw_gltf_object(editor, channel, "target");
        fw_gltf_put_number(editor, target, "node", job->scene->instances[i].node);
        fw_gltf_put(editor, target, "path", cJSON_CreateString("weights"));
        if (!add_weights(job, i, slots[i], sampler))
            return false;
    }
    return true;
}
