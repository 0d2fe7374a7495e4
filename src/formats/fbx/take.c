#include "formats/fbx/take.h"

#include <stdio.h>

#include "formats/fbx/curves.h"
#include "formats/fbx/scene.h"

enum {
    CUSTOM_TIME_MODE = 14
};

static const struct {
    double fps;
    int mode;
} TIME_MODES[] = {{120, 1}, {100, 2}, {60, 3},  {50, 4},         {48, 5},          {30, 6},         {25, 10},
                  {24, 11}, {96, 15}, {72, 16}, {30 / 1.001, 9}, {24 / 1.001, 13}, {60 / 1.001, 17}};

static double *ticks_of(fw_fbx_tree *tree, fw_arena *arena, const fw_shape_animation *animation) {
    double *ticks = FW_NEW(tree->ctx, arena, double, animation->frame_count), rate = fw_fbx_ticks_per_second(tree);
    for (size_t f = 0; ticks && f < animation->frame_count; f++) {
        ticks[f] = round(rate * fw_animation_time(animation, f));
        if (!(fabs(ticks[f]) <= FW_FBX_MAX_TICKS) || (f > 0 && ticks[f] <= ticks[f - 1])) {
            fw_set_error(tree->ctx, FW_ERROR_INVALID_FIELD,
                         "FBX cannot hold frame %zu at %g s: times must rise, and span under six years", f,
                         fw_animation_time(animation, f));
            return NULL;
        }
    }
    return ticks;
}

static bool is_named(const fw_fbx_tree *tree, fw_arena *arena, fw_bytes string, const char *name, bool *is_same) {
    const char *own = fw_fbx_copy_name(tree, arena, string);
    *is_same = own && strcmp(own, name) == 0;
    return own != NULL;
}

static bool remove_take(fw_fbx_document *document, const char *name) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    bool is_same = false;
    FW_FBX_EACH_OBJECT (stack, document, FW_FBX_STACK) {
        if (!is_named(tree, &scratch, fw_fbx_raw_name(stack), name, &is_same))
            return false;
        if (!is_same)
            continue;
        FW_FBX_EACH_LINK (layer, stack, FW_FBX_LAYER) {
            FW_FBX_EACH_LINK (node, layer->child, FW_FBX_CURVE_NODE)
                fw_fbx_remove_curve_node(document, node->child);
            fw_fbx_remove_object(document, layer->child);
        }
        fw_fbx_remove_object(document, stack);
    }

    const fw_fbx_record *takes = fw_fbx_child(&tree->root, "Takes");
    FW_FBX_EACH (take, takes) {
        if (!is_named(tree, &scratch, fw_fbx_string(take, 0), name, &is_same))
            return false;
        if (is_same && fw_fbx_equals(take->name, "Take"))
            fw_fbx_remove(take);
    }
    return true;
}

static void put_time(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, int64_t ticks) {
    fw_fbx_set(tree, fw_fbx_ensure_property(tree, owner, name, "KTime", "Time", ""), FW_FBX_PROPERTY_VALUE, "L", ticks);
}

/* Returns its layer. */
static int64_t add_stack(fw_fbx_document *document, const char *name, int64_t start, int64_t stop) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object stack = fw_fbx_add_object(document, "AnimationStack", "AnimStack", name, "");
    fw_fbx_object layer = fw_fbx_add_object(document, "AnimationLayer", "AnimLayer", "BaseLayer", "");
    put_time(tree, stack.record, "LocalStart", start);
    put_time(tree, stack.record, "LocalStop", stop);
    put_time(tree, stack.record, "ReferenceStart", start);
    put_time(tree, stack.record, "ReferenceStop", stop);
    fw_fbx_connect(tree, layer.id, stack.id, NULL);

    /* Autodesk's importers list takes from this older section. */
    fw_fbx_record *takes = fw_fbx_ensure(tree, &tree->root, "Takes");
    fw_fbx_set(tree, fw_fbx_ensure(tree, takes, "Current"), 0, "S", name);
    fw_fbx_record *take = fw_fbx_add(tree, takes, "Take", "S", name);
    char file[40];
    snprintf(file, sizeof file, "take_%lld.tak", (long long)stack.id);
    fw_fbx_add(tree, take, "FileName", "S", file);
    fw_fbx_add(tree, take, "LocalTime", "LL", start, stop);
    fw_fbx_add(tree, take, "ReferenceTime", "LL", start, stop);
    fw_fbx_put_string(tree, fw_fbx_child(fw_fbx_child(&tree->root, "Documents"), "Document"), "ActiveAnimStackName",
                      name);
    return layer.id;
}

/* Importers sample at the file's rate, so it becomes the take's, unless other takes have motion that goes by it. */
static void set_clock(const fw_fbx_document *document, double fps, int64_t start, int64_t stop) {
    fw_fbx_tree *tree = document->tree;
    FW_FBX_EACH_OBJECT (curve, document, FW_FBX_CURVE)
        if (curve->record->parent && fw_fbx_array_size(fw_fbx_child(curve->record, "KeyTime")) > 1)
            return;
    fw_fbx_record *settings = fw_fbx_child(&tree->root, "GlobalSettings");
    put_time(tree, settings, "TimeSpanStart", start);
    put_time(tree, settings, "TimeSpanStop", stop);
    if (!(fps > 0))
        return;

    int mode = CUSTOM_TIME_MODE;
    for (size_t i = 0; i < FW_LENGTH(TIME_MODES); i++)
        mode = fabs(fps / TIME_MODES[i].fps - 1) < 2e-4 ? TIME_MODES[i].mode : mode;
    fw_fbx_put_integer(tree, settings, "TimeMode", "enum", mode);
    fw_fbx_put_number(tree, settings, "CustomFrameRate", "", mode == CUSTOM_TIME_MODE ? fps : -1);
}

static bool add_weights(fw_fbx_document *document, const fw_shape_animation *animation, size_t column,
                        const double *ticks, const fw_fbx_object *channel, int64_t layer) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    size_t frames = animation->frame_count, width = animation->shape_count, count = 0;
    double *times = FW_NEW_UNSET(tree->ctx, &scratch, double, 2 * frames);
    if (!times)
        return false;

    /* A weight that holds still needs keys only at both ends. */
    double *percents = times + frames;
    for (size_t f = 0; f < frames; f++) {
        const double *weight = &animation->weights[f * width + column];
        if (f > 0 && f + 1 < frames && *(weight - width) == *weight && *(weight + width) == *weight)
            continue;
        times[count] = ticks[f];
        percents[count++] = 100 * *weight;
    }

    /* The flag "A+" marks a property as animated. */
    double resting = fw_fbx_number(fw_fbx_child(channel->record, "DeformPercent"), 0, 0);
    fw_fbx_put_number(tree, channel->record, "DeformPercent", "A+",
                      fw_fbx_number_property(channel->record, "DeformPercent", resting));
    fw_fbx_set(tree, fw_fbx_property(channel->record, "DeformPercent"), FW_FBX_PROPERTY_VALUE - 1, "S", "A+");
    fw_fbx_object node = fw_fbx_add_object(document, "AnimationCurveNode", "AnimCurveNode", "DeformPercent", "");
    fw_fbx_put_number(tree, node.record, "d|DeformPercent", "A", percents[0]);
    fw_fbx_connect(tree, node.id, layer, NULL);
    fw_fbx_connect(tree, node.id, channel->id, "DeformPercent");
    fw_fbx_add_curve(document, node.id, "d|DeformPercent", times, percents, count);
    return !tree->has_failed;
}

bool fw_fbx_add_take(fw_fbx_tree *tree, const fw_shape_animation *animation) {
    FW_SCOPED_ARENA(scratch);
    if (animation->frame_count == 0)
        return true;
    const char *name = animation->name ? animation->name : "Take 001";
    const double *ticks = ticks_of(tree, &scratch, animation);
    fw_fbx_scene *scene = ticks ? fw_fbx_survey(tree) : NULL;
    bool *is_animated = scene ? FW_NEW(tree->ctx, &scratch, bool, scene->document.counts[FW_FBX_CHANNEL]) : NULL;
    if (!is_animated || !remove_take(&scene->document, name))
        return false;
    int64_t start = (int64_t)ticks[0], stop = (int64_t)ticks[animation->frame_count - 1];
    int64_t layer = add_stack(&scene->document, name, start, stop);
    set_clock(&scene->document, animation->fps, start, stop);

    /* Instances that share a channel share its curve. */
    FW_FBX_EACH_INSTANCE (instance, scene) {
        for (const fw_fbx_channel *channel = instance->channels; channel < instance->channels + instance->channel_count;
             channel++) {
            const fw_fbx_object *object = channel->link->child;
            for (size_t s = 0; s < animation->shape_count && !is_animated[object->rank]; s++) {
                is_animated[object->rank] = strcmp(animation->shape_names[s], channel->name) == 0;
                if (is_animated[object->rank] && !add_weights(&scene->document, animation, s, ticks, object, layer))
                    return false;
            }
            if (!fw_check_running(tree->ctx))
                return false;
        }
    }
    return true;
}
