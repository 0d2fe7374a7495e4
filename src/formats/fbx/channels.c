#include "formats/fbx/channels.h"

#include <stdio.h>
#include <strings.h>

#include "base/classes.h"
#include "formats/fbx/curves.h"
#include "formats/fbx/shapes.h"
#include "mesh/shape_part.h"

/* Maya's shape editor lists a deformer's channels as its properties "RootGroup|name", or deeper. */
#define ROOT_GROUP "RootGroup"

static const fw_fbx_channel *find_channel(const fw_fbx_instance *instance, const char *name) {
    for (size_t c = 0; c < instance->channel_count; c++)
        if (strcmp(instance->channels[c].name, name) == 0)
            return &instance->channels[c];
    return NULL;
}

bool *fw_fbx_choose_takers(const fw_fbx_scene *scene, const fw_shape *shapes, size_t count) {
    bool *takes = fw_fbx_allocate(scene->document.tree, scene->instance_count), is_taken = count == 0;
    size_t largest = 0;
    for (size_t i = 0; takes && i < scene->instance_count; i++) {
        const fw_fbx_instance *instance = &scene->instances[i];
        for (size_t s = 0; s < count && !takes[i]; s++)
            takes[i] = fw_shape_part(&shapes[s], instance->first_vertex, instance->vertex_count).count > 0 ||
                       find_channel(instance, shapes[s].name);
        is_taken |= takes[i];
        largest = instance->vertex_count > scene->instances[largest].vertex_count ? i : largest;
        if (!fw_check_running(scene->document.tree->ctx))
            return NULL;
    }
    if (takes && !is_taken)
        takes[largest] = true;
    return takes;
}

static const char *joined(fw_fbx_tree *tree, const char *first, const char *second) {
    char *text = fw_fbx_allocate(tree, strlen(first) + strlen(second) + 1);
    if (text)
        stpcpy(stpcpy(text, first), second);
    return text ? text : "";
}

/* Unity shows a channel's whole name, so it has no prefix, unless a reader would take a part of it for one. */
static const char *channel_name_for(fw_fbx_tree *tree, const char *name) {
    bool seems_prefixed = strncasecmp(name, "blendShape", strlen("blendShape")) == 0 && strchr(name, '.');
    return seems_prefixed ? joined(tree, "blendShape1.", name) : name;
}

static void list_in_group(fw_fbx_tree *tree, fw_fbx_record *deformer, const char *name) {
    if (fw_fbx_property(deformer, ROOT_GROUP))
        fw_fbx_put_string(tree, deformer, joined(tree, ROOT_GROUP "|", name), "");
}

static void unlist_from_group(fw_fbx_tree *tree, const fw_fbx_channel *channel) {
    const fw_fbx_record *properties = fw_fbx_child(channel->link->parent->record, "Properties70");
    const char *ending = joined(tree, "|", channel->name);
    FW_FBX_EACH (property, properties) {
        fw_bytes name = fw_fbx_string(property, 0);
        if (name.size > strlen(ending) && fw_fbx_equals(fw_bytes_from(name, name.size - strlen(ending)), ending))
            fw_fbx_remove(property);
    }
}

/* The geometry's last, which is made if it has none. */
static fw_fbx_object blend_shape_of(fw_fbx_scene *scene, const fw_fbx_instance *instance) {
    fw_fbx_object deformer = {0};
    FW_FBX_EACH_LINK (link, instance->geometry, FW_FBX_BLEND_SHAPE)
        deformer = *link->child;
    if (deformer.record)
        return deformer;
    char name[40];
    snprintf(name, sizeof name, "blendShape%zu", ++scene->document.counts[FW_FBX_BLEND_SHAPE]);
    deformer = fw_fbx_add_object(&scene->document, "Deformer", "Deformer", name, "BlendShape");
    fw_fbx_add(scene->document.tree, deformer.record, "Version", "I", 100);
    fw_fbx_connect(scene->document.tree, deformer.id, instance->geometry->id, NULL);
    return deformer;
}

static fw_fbx_object add_channel(fw_fbx_document *document, const fw_fbx_object *deformer, const char *name) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object channel =
        fw_fbx_add_object(document, "Deformer", "SubDeformer", channel_name_for(tree, name), "BlendShapeChannel");
    fw_fbx_add(tree, channel.record, "Version", "I", 100);
    fw_fbx_add(tree, channel.record, "DeformPercent", "D", 0.0);
    fw_fbx_connect(tree, channel.id, deformer->id, NULL);
    list_in_group(tree, deformer->record, name);
    return channel;
}

static fw_fbx_record *add_target(fw_fbx_document *document, int64_t channel, const char *name) {
    fw_fbx_object target = fw_fbx_add_object(document, "Geometry", "Geometry", name, "Shape");
    fw_fbx_add(document->tree, target.record, "Version", "I", 100);
    fw_fbx_connect(document->tree, target.id, channel, NULL);
    return target.record;
}

static bool put_shape(fw_fbx_document *document, const fw_fbx_instance *instance, const fw_fbx_object *deformer,
                      const fw_shape *shape) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    fw_shape part = fw_shape_part(shape, instance->first_vertex, instance->vertex_count);
    uint32_t *vertices = FW_NEW_UNSET(tree->ctx, &scratch, uint32_t, part.count);
    fw_vec3 *deltas = FW_NEW_UNSET(tree->ctx, &scratch, fw_vec3, part.count);
    if (!vertices || !deltas)
        return false;
    for (size_t i = 0; i < part.count; i++) {
        vertices[i] = part.vertices[i] - (uint32_t)instance->first_vertex;
        deltas[i] = fw_fbx_to_local(tree->ctx, instance, vertices[i], part.deltas[i]);
    }

    const fw_fbx_channel *old = find_channel(instance, shape->name);
    fw_fbx_object channel = old ? *old->link->child : add_channel(document, deformer, shape->name);
    for (const fw_fbx_link *link = channel.children; link; link = link->next_child)
        if (old && link->child->kind == FW_FBX_SHAPE && link->child != old->target)
            fw_fbx_remove_object(document, link->child);
    fw_fbx_put_array(tree, channel.record, "FullWeights", 'd', &(double){100}, 1);
    fw_fbx_put_target(tree, old && old->target ? old->target->record : add_target(document, channel.id, shape->name),
                      &(fw_fbx_target){.deltas = {NULL, part.count, vertices, deltas}});
    return !tree->has_failed;
}

/* The channel that an added shape is a plain copy of, or NULL. */
static const fw_fbx_channel *copied_channel(const fw_fbx_instance *instance, const fw_mesh_output *output,
                                            const fw_shape *added) {
    uint32_t own = output ? fw_output_copied_shape(output, added) : FW_NONE;
    for (size_t c = 0; own != FW_NONE && c < instance->channel_count; c++)
        if (instance->channels[c].shape == own && instance->channels[c].target)
            return &instance->channels[c];
    return NULL;
}

/* A backup has the artist's in-betweens and normals, and no animation. */
static void add_backup(fw_fbx_document *document, const fw_fbx_object *deformer, const fw_fbx_channel *original,
                       const char *name) {
    fw_fbx_tree *tree = document->tree;
    const fw_fbx_object *object = original->link->child;
    fw_fbx_object channel = add_channel(document, deformer, name);
    fw_fbx_copy(tree, channel.record, fw_fbx_child(object->record, "FullWeights"));
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE) {
        fw_fbx_object target = fw_fbx_copy_object(document, link->child);
        fw_fbx_connect(tree, target.id, channel.id, NULL);
        if (link->child == original->target)
            fw_fbx_set(tree, target.record, 1, "N", name, "Geometry");
    }
}

bool fw_fbx_add_shapes(fw_fbx_scene *scene, const bool *takes_shapes, const fw_shape *shapes, size_t count,
                       const fw_mesh_output *output) {
    fw_fbx_document *document = &scene->document;
    for (size_t i = 0; i < scene->instance_count; i++) {
        if (!takes_shapes[i])
            continue;
        const fw_fbx_instance *instance = &scene->instances[i];
        fw_fbx_object deformer = blend_shape_of(scene, instance);

        /* New channels come first, since a backup must be taken before its original is replaced. */
        for (size_t s = 0; s < count; s++) {
            if (find_channel(instance, shapes[s].name))
                continue;
            const fw_fbx_channel *original = copied_channel(instance, output, &shapes[s]);
            if (original)
                add_backup(document, &deformer, original, shapes[s].name);
            else if (!put_shape(document, instance, &deformer, &shapes[s]))
                return false;
        }
        for (size_t s = 0; s < count; s++)
            if (find_channel(instance, shapes[s].name) && !put_shape(document, instance, &deformer, &shapes[s]))
                return false;
    }
    return !document->tree->has_failed;
}

static bool is_only_parent(const fw_fbx_link *link) {
    for (const fw_fbx_link *other = link->child->parents; other; other = other->next_parent)
        if (other != link && other->parent->kind == link->parent->kind && other->record->parent)
            return false;
    return true;
}

static void remove_channel(fw_fbx_document *document, const fw_fbx_channel *channel) {
    const fw_fbx_object *object = channel->link->child;
    unlist_from_group(document->tree, channel);
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE)
        if (is_only_parent(link))
            fw_fbx_remove_object(document, link->child);
    FW_FBX_EACH_LINK (link, object, FW_FBX_CURVE_NODE)
        if (is_only_parent(link))
            fw_fbx_remove_curve_node(document, link->child);
    fw_fbx_remove_object(document, object);
}

/* Unity and Unreal go by the order of a deformer's connections, and Blender by that of the objects. */
static void keep_channel(fw_fbx_tree *tree, const fw_fbx_channel *channel, const char *name) {
    const fw_fbx_object *object = channel->link->child;
    fw_fbx_move_to_end(channel->link->record);
    fw_fbx_move_to_end(object->record);
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE)
        fw_fbx_move_to_end(link->child->record);
    if (strcmp(name, channel->name) == 0)
        return;
    fw_fbx_set(tree, object->record, 1, "N", channel_name_for(tree, name), "SubDeformer");
    fw_fbx_set(tree, channel->target ? channel->target->record : NULL, 1, "N", name, "Geometry");
    list_in_group(tree, channel->link->parent->record, name);
}

/* Copies an object with all that hangs below it, such as a channel's targets and curves. The copy hangs from
 * `parent` as the object does by `link`, and is in the same layers. */
/* NOLINTNEXTLINE(misc-no-recursion): channel, curve node, curve. */
static fw_fbx_object copy_branch(fw_fbx_document *document, const fw_fbx_link *link, int64_t parent, const char *name) {
    fw_fbx_tree *tree = document->tree;
    const fw_fbx_object *object = link->child;
    fw_fbx_object copy = fw_fbx_copy_object(document, object);
    fw_fbx_copy_link(tree, link, copy.id, parent);
    if (object->kind == FW_FBX_SHAPE)
        fw_fbx_set(tree, copy.record, 1, "N", name, "Geometry");
    for (const fw_fbx_link *above = object->parents; above; above = above->next_parent)
        if (above->parent->kind == FW_FBX_LAYER)
            fw_fbx_copy_link(tree, above, copy.id, above->parent->id);
    for (const fw_fbx_link *below = object->children; below && !tree->has_failed; below = below->next_child) {
        fw_fbx_kind kind = below->child->kind;
        if (object->kind == FW_FBX_CHANNEL ? kind == FW_FBX_SHAPE || kind == FW_FBX_CURVE_NODE
                                           : object->kind == FW_FBX_CURVE_NODE && kind == FW_FBX_CURVE)
            copy_branch(document, below, copy.id, name);
    }
    return copy;
}

static void copy_channel(fw_fbx_document *document, const fw_fbx_channel *channel, const char *name) {
    fw_fbx_tree *tree = document->tree;
    FW_FBX_EACH_LINK (link, channel->link->child, FW_FBX_SHAPE)
        if (link->child != channel->target)
            fw_warn(tree->ctx, "dropped_data", "the in-betweens of \"%.80s\" are not carried over to its halves",
                    channel->name);
    fw_fbx_object copy = copy_branch(document, channel->link, channel->link->parent->id, name);
    fw_fbx_set(tree, copy.record, 1, "N", channel_name_for(tree, name), "SubDeformer");
    list_in_group(tree, channel->link->parent->record, name);
}

bool fw_fbx_keep_shapes(fw_fbx_scene *scene, const fw_kept_shape *kept, size_t count) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = scene->document.tree;
    size_t total = 0;
    FW_FBX_EACH_INSTANCE (instance, scene)
        total += instance->channel_count;
    uint32_t *place_of = fw_arena_unset_indices(tree->ctx, &scratch, scene->shape_count);
    uint32_t *places = FW_NEW(tree->ctx, &scratch, uint32_t, total);
    const fw_fbx_channel **channels = FW_NEW(tree->ctx, &scratch, const fw_fbx_channel *, total);
    if (!place_of || !places || !channels)
        return false;
    for (uint32_t k = (uint32_t)count; k-- > 0;)
        place_of[kept[k].index] = k;

    /* Take away what goes, and the old names of what is renamed. */
    size_t i = 0;
    FW_FBX_EACH_INSTANCE (instance, scene) {
        for (size_t c = 0; c < instance->channel_count && fw_check_running(tree->ctx); c++, i++) {
            channels[i] = &instance->channels[c];
            places[i] = place_of[channels[i]->shape];
            if (places[i] == FW_NONE)
                remove_channel(&scene->document, channels[i]);
            else if (strcmp(kept[places[i]].name, channels[i]->name) != 0)
                unlist_from_group(tree, channels[i]);
        }
    }

    /* Put the others in order. Instances may share a channel, which is copied once. */
    fw_lists in_order;
    uint32_t *copied_for = fw_arena_unset_indices(tree->ctx, &scratch, scene->document.object_count);
    if (i < total || !copied_for || !fw_lists_by_key(tree->ctx, &scratch, places, total, count, &in_order))
        return false;
    for (uint32_t k = 0; k < count; k++) {
        uint32_t first = place_of[kept[k].index];
        for (size_t j = in_order.starts[first]; j < in_order.starts[first + 1]; j++) {
            const fw_fbx_channel *channel = channels[in_order.items[j]];
            uint32_t *last = &copied_for[channel->link->child - scene->document.objects];
            if (k == first)
                keep_channel(tree, channel, kept[k].name);
            else if (*last != k)
                copy_channel(&scene->document, channel, kept[k].name);
            *last = k;
        }
    }

    /* A deformer that has lost all its channels goes too. */
    FW_FBX_EACH_OBJECT (deformer, &scene->document, FW_FBX_BLEND_SHAPE) {
        bool is_emptied = fw_fbx_first_child(deformer, FW_FBX_CHANNEL);
        FW_FBX_EACH_LINK (link, deformer, FW_FBX_CHANNEL)
            is_emptied &= !link->record->parent;
        if (is_emptied)
            fw_fbx_remove_object(&scene->document, deformer);
    }
    return true;
}
