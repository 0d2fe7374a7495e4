/* Models may show one geometry, and geometries may share deformers. They can differ only once each has its own. */
#include "formats/fbx/job.h"

static bool is_part(const fw_fbx_link *link) {
    static const fw_fbx_kind OWNERS[FW_FBX_KIND_COUNT] = {
        [FW_FBX_SKIN] = FW_FBX_MESH,           [FW_FBX_CLUSTER] = FW_FBX_SKIN,  [FW_FBX_BLEND_SHAPE] = FW_FBX_MESH,
        [FW_FBX_CHANNEL] = FW_FBX_BLEND_SHAPE, [FW_FBX_SHAPE] = FW_FBX_CHANNEL,
    };
    return link->parent->kind != FW_FBX_OTHER && OWNERS[link->child->kind] == link->parent->kind;
}

typedef struct census {
    fw_fbx_document *document;
    size_t *uses; /* for each object, the ways from an instance down to it */
} census;

static bool count_uses(const census *self, const fw_fbx_object *object) {
    self->uses[object - self->document->objects]++;
    for (const fw_fbx_link *link = object->children; link; link = link->next_child)
        if (is_part(link) && !count_uses(self, link->child))
            return false;
    return fw_check_running(self->document->tree->ctx);
}

static bool is_shared(const census *self, const fw_fbx_object *object) {
    bool found = self->uses[object - self->document->objects] > 1;
    for (const fw_fbx_link *link = object->children; link && !found; link = link->next_child)
        found = is_part(link) && is_shared(self, link->child);
    return found;
}

/* Copies an object with its parts. Joints and animation curves drive the copies too. */
static int64_t copy_with_parts(const census *self, const fw_fbx_object *object) {
    fw_fbx_tree *tree = self->document->tree;
    int64_t copy = fw_fbx_copy_object(self->document, object).id;
    for (const fw_fbx_link *link = object->children; link && !tree->has_failed; link = link->next_child)
        fw_fbx_copy_link(tree, link, is_part(link) ? copy_with_parts(self, link->child) : link->child->id, copy);
    if (--self->uses[object - self->document->objects] == 0)
        fw_fbx_remove_object(self->document, object);
    return copy;
}

bool fw_fbx_separate(fw_fbx_job *job) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_scene *scene = job->scene;
    census self = {&scene->document, FW_NEW(job->tree->ctx, &scratch, size_t, scene->document.object_count)};
    FW_FBX_EACH_INSTANCE (instance, scene)
        if (!self.uses || !count_uses(&self, instance->geometry))
            return false;

    bool has_copied = false;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const fw_fbx_instance *instance = &scene->instances[i];
        if (!job->changes[i] || !is_shared(&self, instance->geometry))
            continue;
        /* The connection keeps its place, and so the instance does. It is no longer the old geometry's. */
        fw_fbx_link *link = &scene->document.links[instance->link - scene->document.links];
        fw_fbx_record *connection = link->record;
        link->record = NULL;
        fw_fbx_set(job->tree, connection, 1, "L", copy_with_parts(&self, instance->geometry));
        has_copied = true;
    }
    if (has_copied)
        job->scene = fw_fbx_survey(job->tree);
    return job->scene != NULL;
}
