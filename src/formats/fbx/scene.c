#include "formats/fbx/scene.h"

#include <float.h>
#include <strings.h>

#include "base/classes.h"
#include "base/text.h"
#include "formats/codec.h"

fw_vec3 fw_fbx_to_local(fw_context *ctx, const fw_fbx_instance *instance, size_t vertex, fw_vec3 motion) {
    fw_mat3 inverse;
    if (fw_is_zero(motion))
        return motion;

    /* Rounding must not take a motion at the limit of the range beyond it. */
    const double margin = 4 * (double)FLT_EPSILON;
    if (fw_mat3_invert(&fw_fbx_to_world(instance, vertex)->linear, &inverse))
        return fw_mat3_apply(&inverse,
                             fw_is_in_range(fw_scale(motion, 1 + margin)) ? motion : fw_scale(motion, 1 - margin));
    fw_warn(ctx, "collapsed_node", "vertices under a node or joint with a scale of 0 were not moved");
    return (fw_vec3){0};
}

bool fw_fbx_read_cluster(const fw_fbx_scene *scene, fw_arena *arena, const fw_fbx_instance *instance,
                         const fw_fbx_object *object, fw_fbx_cluster *cluster) {
    fw_fbx_tree *tree = scene->document.tree;
    const fw_fbx_object *joint = fw_fbx_first_child(object, FW_FBX_MODEL);
    fw_fbx_array vertices, weights;
    *cluster = (fw_fbx_cluster){0};
    if (!joint || !scene->models.items[joint->rank].is_joint)
        return true;
    if (!fw_fbx_read_array(tree, arena, object->record, "Indexes", 1, &vertices) ||
        !fw_fbx_read_array(tree, arena, object->record, "Weights", 1, &weights))
        return false;
    if (vertices.count != weights.count)
        return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "its skin has a cluster with %zu Indexes and %zu Weights",
                       vertices.count, weights.count);

    for (size_t i = 0; i < vertices.count; i++) {
        if (fw_fbx_index(vertices.numbers[i], instance->vertex_count) == FW_NONE)
            return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "its skin cites control point %g, but there are %zu",
                           vertices.numbers[i], instance->vertex_count);
        weights.numbers[i] = weights.numbers[i] > (double)FLT_MIN ? fw_min(weights.numbers[i], FW_MAX_COORDINATE) : 0;
    }
    *cluster = (fw_fbx_cluster){&scene->models.items[joint->rank], vertices.count, vertices.numbers, weights.numbers};
    return true;
}

static void add_scaled(fw_affine *sum, const fw_affine *term, double factor) {
    for (size_t k = 0; k < 3; k++)
        sum->linear.rows[k] = fw_add_scaled(sum->linear.rows[k], term->linear.rows[k], factor);
    sum->shift = fw_add_scaled(sum->shift, term->shift, factor);
}

/* Linear blend skinning. A cluster's Transform leads from the model's space to its joint's. */
static bool blend_joints(const fw_fbx_scene *scene, fw_fbx_instance *instance, double *totals) {
    FW_FBX_EACH_LINK (link, instance->skin, FW_FBX_CLUSTER) {
        FW_SCOPED_ARENA(scratch);
        fw_fbx_cluster cluster;
        fw_affine matrix;
        if (!fw_fbx_read_cluster(scene, &scratch, instance, link->child, &cluster) ||
            !fw_fbx_read_matrix(scene->document.tree, link->child->record, "Transform", &matrix))
            return false;
        if (cluster.joint)
            matrix = fw_affine_compose(&cluster.joint->world, &matrix);
        for (size_t i = 0; i < cluster.count; i++) {
            add_scaled(&instance->to_world[(size_t)cluster.vertices[i]], &matrix, cluster.weights[i]);
            totals[(size_t)cluster.vertices[i]] += cluster.weights[i];
        }
    }
    return true;
}

static bool place_instance(const fw_fbx_scene *scene, fw_fbx_instance *instance) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = scene->document.tree;
    size_t count = instance->skin ? instance->vertex_count : 1;
    double *totals = FW_NEW(tree->ctx, &scratch, double, count);
    instance->to_world = FW_NEW(tree->ctx, tree->arena, fw_affine, count);
    fw_fbx_array points;
    if (!totals || !instance->to_world ||
        !fw_fbx_read_array(tree, tree->arena, instance->geometry->record, "Vertices", 3, &points) ||
        !blend_joints(scene, instance, totals))
        return false;
    instance->points = points.vectors;

    /* What no joint carries goes with the model. */
    fw_affine geometric = fw_fbx_geometric_transform(instance->model);
    for (size_t v = 0; v < count; v++) {
        fw_affine mean = {0};
        if (totals[v] > 0)
            add_scaled(&mean, &instance->to_world[v], 1 / totals[v]);
        instance->to_world[v] = fw_affine_compose(totals[v] > 0 ? &mean : &instance->model->world, &geometric);
    }
    for (size_t v = 0; v < instance->vertex_count; v++)
        if (!fw_is_in_range(fw_affine_apply(fw_fbx_to_world(instance, v), instance->points[v])))
            return fw_fail(tree->ctx, FW_ERROR_INVALID_FILE, "control point %zu is no number, or lies beyond 1e30", v);
    return true;
}

/* The shape whose weight is nearest to 100, or else the last. Blender has one shape and a weight for each vertex. */
static bool choose_target(fw_fbx_tree *tree, fw_fbx_channel *channel, size_t *piece_count) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_object *object = channel->link->child;
    size_t count = 0;
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE) {
        channel->target = link->child;
        count++;
    }
    *piece_count += 1 + count;
    fw_fbx_array weights = {0};
    if (count > 1 && !fw_fbx_read_array(tree, &scratch, object->record, "FullWeights", 1, &weights))
        return false;

    size_t index = 0;
    double nearest = INFINITY;
    FW_FBX_EACH_LINK (link, object, FW_FBX_SHAPE) {
        double distance = weights.count == count ? fabs(weights.numbers[index++] - 100) : (double)INFINITY;
        if (distance < nearest) {
            nearest = distance;
            channel->target = link->child;
        }
    }
    return true;
}

static bool same_bytes(fw_bytes a, fw_bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Maya names a channel "deformer.shape". Other dots, as in Blender's "Key.001", are part of the name. */
static fw_bytes name_of_channel(const fw_fbx_channel *channel) {
    static const char MAYA[] = "blendShape";
    fw_bytes whole = fw_fbx_raw_name(channel->link->child), rest = whole, prefix = fw_next_piece(&rest, '.');
    fw_bytes target = channel->target ? fw_fbx_raw_name(channel->target) : fw_bytes_of("");
    bool is_prefix = same_bytes(prefix, fw_fbx_raw_name(channel->link->parent)) ? !same_bytes(whole, target)
                                                                                : same_bytes(rest, target);
    is_prefix |= prefix.size >= strlen(MAYA) && strncasecmp(prefix.data, MAYA, strlen(MAYA)) == 0;
    if (is_prefix && rest.size > 0)
        return rest;
    return whole.size > 0 ? whole : target.size > 0 ? target : fw_bytes_of("shape");
}

static bool list_channels(fw_fbx_tree *tree, fw_fbx_instance *instance, size_t *piece_count) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(list, tree->ctx);
    FW_FBX_EACH_LINK (cluster, instance->skin, FW_FBX_CLUSTER)
        ++*piece_count;
    FW_FBX_EACH_LINK (deformer, instance->geometry, FW_FBX_BLEND_SHAPE) {
        FW_FBX_EACH_LINK (link, deformer->child, FW_FBX_CHANNEL) {
            fw_fbx_channel channel = {.link = link};
            if (!choose_target(tree, &channel, piece_count) ||
                !fw_check_limit(tree->ctx, *piece_count, "FBX clusters, channels and shapes", FW_FBX_MAX_DEFORMERS,
                                NULL))
                return false;
            fw_buffer_append(&list, &channel, sizeof channel);
        }
    }
    instance->channel_count = list.size / sizeof(fw_fbx_channel);
    instance->channels = fw_buffer_keep(tree->ctx, &list, tree->arena);
    const char **names = FW_NEW(tree->ctx, &scratch, const char *, instance->channel_count);
    if (!instance->channels || !names)
        return false;

    for (size_t c = 0; c < instance->channel_count; c++) {
        names[c] = fw_fbx_copy_name(tree, tree->arena, name_of_channel(&instance->channels[c]));
        if (!names[c])
            return false;
    }
    if (!fw_make_names_unique(tree->ctx, tree->arena, names, instance->channel_count))
        return false;
    for (size_t c = 0; c < instance->channel_count; c++)
        instance->channels[c].name = names[c];
    return true;
}

/* Channels with one name are one shape. */
static bool number_shapes(fw_fbx_scene *scene) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_document *document = &scene->document;
    fw_context *ctx = document->tree->ctx;
    size_t count = 0;
    FW_FBX_EACH_INSTANCE (instance, scene)
        count += instance->channel_count;
    const char **names = FW_NEW(ctx, &scratch, const char *, count);
    uint32_t *links = FW_NEW(ctx, &scratch, uint32_t, count), *shapes = fw_arena_unset_indices(ctx, &scratch, count);
    if (!names || !links || !shapes)
        return false;

    size_t i = 0;
    FW_FBX_EACH_INSTANCE (instance, scene) {
        for (size_t c = 0; c < instance->channel_count; c++, i++) {
            names[i] = instance->channels[c].name;
            links[i] = (uint32_t)(instance->channels[c].link - document->links);
        }
    }
    const uint32_t *first = fw_first_equal_names(ctx, &scratch, names, count);
    fw_lists by_link;
    if (!first || !fw_lists_by_key(ctx, &scratch, links, count, document->link_count, &by_link))
        return false;
    for (size_t k = 0; k < count; k++)
        if (shapes[first[by_link.items[k]]] == FW_NONE)
            shapes[first[by_link.items[k]]] = (uint32_t)scene->shape_count++;

    i = 0;
    FW_FBX_EACH_INSTANCE (instance, scene)
        for (size_t c = 0; c < instance->channel_count; c++)
            instance->channels[c].shape = shapes[first[i++]];
    return true;
}

/* Counts all before anything is decoded. */
static bool list_instances(fw_fbx_scene *scene) {
    fw_fbx_tree *tree = scene->document.tree;
    FW_SCOPED_BUFFER(list, tree->ctx);
    size_t corner_count = 0;
    for (const fw_fbx_model *model = scene->models.items; model < scene->models.items + scene->models.count; model++) {
        FW_FBX_EACH_LINK (link, model->object, FW_FBX_MESH) {
            const fw_fbx_record *geometry = link->child->record;
            fw_fbx_instance instance = {
                .model = model,
                .link = link,
                .geometry = link->child,
                .skin = fw_fbx_first_child(link->child, FW_FBX_SKIN),
                .first_vertex = scene->vertex_count,
                .vertex_count = fw_divide_up(fw_fbx_array_size(fw_fbx_child(geometry, "Vertices")), 3),
            };
            scene->vertex_count += instance.vertex_count;
            corner_count += fw_fbx_array_size(fw_fbx_child(geometry, "PolygonVertexIndex"));
            if (!fw_mesh_check_size(tree->ctx, scene->vertex_count, corner_count) || !fw_check_running(tree->ctx))
                return false;
            if (instance.vertex_count > 0)
                fw_buffer_append(&list, &instance, sizeof instance);
        }
    }
    scene->instance_count = list.size / sizeof(fw_fbx_instance);
    scene->instances = fw_buffer_keep(tree->ctx, &list, tree->arena);
    return scene->instances &&
           (scene->vertex_count > 0 || fw_fail(tree->ctx, FW_ERROR_INVALID_FILE,
                                               "the FBX has no polygon mesh; export the character with its geometry, "
                                               "and not only a skeleton, an animation or NURBS"));
}

fw_fbx_scene *fw_fbx_survey(fw_fbx_tree *tree) {
    fw_fbx_scene *scene = fw_fbx_allocate(tree, sizeof *scene);
    tree->decoded = 0;
    if (!scene || !fw_fbx_index_objects(tree, &scene->document) ||
        !fw_fbx_read_models(&scene->document, &scene->models) || !list_instances(scene))
        return NULL;

    size_t piece_count = 0;
    FW_FBX_EACH_INSTANCE (instance, scene) {
        if (!list_channels(tree, instance, &piece_count) || !place_instance(scene, instance)) {
            fw_fbx_fail_in(tree, instance->model->object);
            return NULL;
        }
    }
    return number_shapes(scene) ? scene : NULL;
}
