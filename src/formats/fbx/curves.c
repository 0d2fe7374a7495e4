#include "formats/fbx/curves.h"

#include <stdlib.h>

#include "base/binary.h"
#include "formats/fbx/arrays.h"

enum {
    /* Of KeyAttrFlags. */
    LINEAR_KEY = 0x104,
    TCB_KEY = 0x200, /* whose data is no slopes */
    /* Each set of KeyAttrDataFloat has two slopes, and then these two weights of a third, packed in a float's bits. */
    USUAL_WEIGHTS = 0x0D050D05,
    ADDITIVE_LAYER = 0,
    OLD_TICKS = 127 /* of TCDefinition */
};

static const char *const AXES[] = {"d|X", "d|Y", "d|Z"};

double fw_fbx_ticks_per_second(const fw_fbx_tree *tree) {
    const fw_fbx_record *flags = fw_fbx_child(fw_fbx_child(&tree->root, "FBXHeaderExtension"), "OtherFlags");
    return fw_fbx_number(fw_fbx_child(flags, "TCDefinition"), 0, OLD_TICKS) == OLD_TICKS ? 46186158000.0 : 141120000.0;
}

/* Text has the floats of KeyAttrDataFloat as integers with the same bits. */
static bool has_data_as_bits(const fw_fbx_tree *tree) {
    return tree->syntax == FW_FBX_TEXT && tree->version >= 7200;
}

static double float_of(int32_t bits) {
    return (double)fw_load_float((const char *)&bits);
}

static double bits_of(float value) {
    return (int32_t)fw_load_u32((const char *)&value);
}

static void put_keys(fw_fbx_tree *tree, fw_fbx_record *curve, const double *times, const double *values, size_t count) {
    bool as_bits = has_data_as_bits(tree);
    fw_fbx_put_array(tree, curve, "KeyTime", 'l', times, count);
    fw_fbx_put_array(tree, curve, "KeyValueFloat", 'f', values, count);
    fw_fbx_put_array(tree, curve, "KeyAttrFlags", 'i', &(double){LINEAR_KEY}, 1);
    fw_fbx_put_array(tree, curve, "KeyAttrDataFloat", as_bits ? 'i' : 'f',
                     (double[]){0, 0, as_bits ? USUAL_WEIGHTS : float_of(USUAL_WEIGHTS), 0}, 4);
    fw_fbx_put_array(tree, curve, "KeyAttrRefCount", 'i', &(double){(double)count}, 1);
}

void fw_fbx_add_curve(fw_fbx_document *document, int64_t node, const char *property, const double *times,
                      const double *values, size_t count) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object curve = fw_fbx_add_object(document, "AnimationCurve", "AnimCurve", "", "");
    fw_fbx_add(tree, curve.record, "Default", "D", 0.0);
    fw_fbx_add(tree, curve.record, "KeyVer", "I", 4008);
    put_keys(tree, curve.record, times, values, count);
    fw_fbx_connect(tree, curve.id, node, property);
}

void fw_fbx_remove_curve_node(fw_fbx_document *document, const fw_fbx_object *node) {
    FW_FBX_EACH_LINK (link, node, FW_FBX_CURVE)
        if (!link->child->parents->next_parent)
            fw_fbx_remove_object(document, link->child);
    fw_fbx_remove_object(document, node);
}

/* One axis of a translation. */
typedef struct curve {
    fw_fbx_record *record; /* NULL if the axis has none */
    fw_fbx_array times, values;
} curve;

static bool read_curve(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_object *node, const char *axis, curve *keys) {
    *keys = (curve){0};
    FW_FBX_EACH_LINK (link, node, FW_FBX_CURVE)
        keys->record = fw_fbx_equals(link->property, axis) ? link->child->record : keys->record;
    if (!fw_fbx_read_array(tree, arena, keys->record, "KeyTime", 1, &keys->times) ||
        !fw_fbx_read_array(tree, arena, keys->record, "KeyValueFloat", 1, &keys->values))
        return false;
    bool is_sound = keys->times.count == keys->values.count;
    for (size_t i = 0; i < keys->times.count; i++)
        is_sound &= fabs(keys->times.numbers[i]) <= FW_FBX_MAX_TICKS;
    return is_sound || fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "a curve of its translation lacks a time or a value");
}

static bool scale_slopes(fw_fbx_tree *tree, fw_fbx_record *record, double factor) {
    FW_SCOPED_ARENA(scratch);
    bool as_bits = has_data_as_bits(tree);
    fw_fbx_array flags, data;
    if (!fw_fbx_read_array(tree, &scratch, record, "KeyAttrFlags", 1, &flags) ||
        !fw_fbx_read_array(tree, &scratch, record, "KeyAttrDataFloat", 4, &data))
        return false;
    for (size_t i = 0; i < 4 * data.count; i++) {
        double *number = &data.numbers[i];
        if (as_bits && !(*number >= INT32_MIN && *number <= INT32_MAX))
            *number = 0;
        if (i % 4 > 1 || i / 4 >= flags.count || fmod(flags.numbers[i / 4], 2 * TCB_KEY) >= TCB_KEY)
            continue;
        double slope =
            fw_clamp(factor * (as_bits ? float_of((int32_t)*number) : *number), -FW_MAX_COORDINATE, FW_MAX_COORDINATE);
        *number = as_bits ? bits_of((float)slope) : slope;
    }
    if (data.count > 0)
        fw_fbx_put_array(tree, record, "KeyAttrDataFloat", as_bits ? 'i' : 'f', data.numbers, 4 * data.count);
    return true;
}

/* Where each axis only grows and shifts, the keys keep their times and tangents. */
static bool move_axis(fw_fbx_tree *tree, const curve *keys, double factor, double shift) {
    if (keys->values.count == 0 || (factor == 1 && shift == 0))
        return true;
    for (size_t i = 0; i < keys->values.count; i++)
        keys->values.numbers[i] = factor * keys->values.numbers[i] + shift;
    fw_fbx_put_array(tree, keys->record, "KeyValueFloat", 'f', keys->values.numbers, keys->values.count);
    return factor == 1 || scale_slopes(tree, keys->record, factor);
}

static int compare_times(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* `next` is the first key that is not before the time, which rises from call to call. */
static double value_at(const curve *keys, double time, size_t *next) {
    const double *times = keys->times.numbers, *values = keys->values.numbers;
    while (*next < keys->times.count && times[*next] < time)
        ++*next;
    if (*next == 0 || *next == keys->times.count)
        return values[*next - (*next > 0)];
    double share = (time - times[*next - 1]) / (times[*next] - times[*next - 1]);
    return (1 - share) * values[*next - 1] + share * values[*next];
}

/* Where the axes mix, each gets a key wherever any has one. That is exact for a take that was baked. */
static bool mix_axes(fw_fbx_document *document, const fw_fbx_object *node, const curve keys[3], fw_vec3 rest,
                     const fw_affine *change) {
    FW_SCOPED_ARENA(scratch);
    size_t room = keys[0].times.count + keys[1].times.count + keys[2].times.count, count = 0;
    double *times = FW_NEW(document->tree->ctx, &scratch, double, 4 * room), *end = times;
    if (!times)
        return false;
    for (size_t k = 0; k < 3; k++)
        end = mempcpy(end, keys[k].times.numbers, keys[k].times.count * sizeof *times);
    qsort(times, room, sizeof *times, compare_times);
    for (size_t i = 0; i < room; i++)
        if (count == 0 || times[i] != times[count - 1])
            times[count++] = times[i];

    size_t next[3] = {0};
    for (size_t i = 0; i < count; i++) {
        fw_vec3 value = rest;
        for (size_t k = 0; k < 3; k++)
            value.axis[k] = keys[k].times.count > 0 ? value_at(&keys[k], times[i], &next[k]) : value.axis[k];
        for (size_t k = 0; k < 3; k++)
            end[k * count + i] = fw_affine_apply(change, value).axis[k];
    }
    for (size_t k = 0; count > 0 && k < 3; k++) {
        if (keys[k].record)
            put_keys(document->tree, keys[k].record, times, end + k * count, count);
        else
            fw_fbx_add_curve(document, node->id, AXES[k], times, end + k * count, count);
    }
    return true;
}

/* A take's first layer always overrides. */
static bool is_additive(const fw_fbx_object *node) {
    const fw_fbx_object *layer = fw_fbx_first_parent(node, FW_FBX_LAYER);
    const fw_fbx_object *base = fw_fbx_first_child(fw_fbx_first_parent(layer, FW_FBX_STACK), FW_FBX_LAYER);
    return base && layer != base &&
           fw_fbx_number_property(layer->record, "BlendMode", ADDITIVE_LAYER) == ADDITIVE_LAYER;
}

static bool move_node(fw_fbx_document *document, const fw_fbx_object *node, fw_vec3 rest, fw_affine change) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    if (is_additive(node))
        change.shift = rest = (fw_vec3){0};
    curve keys[3];
    bool mixes = false;
    for (size_t k = 0; k < 3; k++) {
        if (!read_curve(tree, &scratch, node, AXES[k], &keys[k]))
            return false;
        const double *row = change.linear.rows[k].axis;
        mixes |= fabs(row[(k + 1) % 3]) + fabs(row[(k + 2) % 3]) > 1e-6 * fabs(row[k]);
        rest.axis[k] = fw_fbx_number_property(node->record, AXES[k], rest.axis[k]);
    }

    /* The node has the values of the axes without a curve. */
    for (size_t k = 0; k < 3; k++) {
        fw_fbx_put_number(tree, node->record, AXES[k], "A",
                          fw_clamp(fw_affine_apply(&change, rest).axis[k], -FW_MAX_COORDINATE, FW_MAX_COORDINATE));
        if (!mixes && !move_axis(tree, &keys[k], change.linear.rows[k].axis[k], change.shift.axis[k]))
            return false;
    }
    return !mixes || mix_axes(document, node, keys, rest, &change);
}

bool fw_fbx_move_translation_keys(fw_fbx_document *document, const fw_fbx_model *model, fw_vec3 rest,
                                  const fw_affine *change) {
    FW_FBX_EACH_LINK (link, model->object, FW_FBX_CURVE_NODE)
        if (fw_fbx_equals(link->property, "Lcl Translation") && !move_node(document, link->child, rest, *change))
            return fw_fbx_fail_in(document->tree, model->object);
    return true;
}
