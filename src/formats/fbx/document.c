#include "formats/fbx/document.h"

#include <stdlib.h>

#include "base/classes.h"
#include "base/text.h"

/* New identifiers follow the largest one below this, where a reader that keeps them in doubles tells them apart. */
#define LAST_NEW_ID (INT64_C(1) << 52)
#define FIRST_NEW_ID 1000000

static const struct {
    const char *type, *subtype; /* NULL for any */
} KINDS[FW_FBX_KIND_COUNT] = {
    [FW_FBX_MODEL] = {"Model", NULL},
    [FW_FBX_MESH] = {"Geometry", "Mesh"},
    [FW_FBX_SKIN] = {"Deformer", "Skin"},
    [FW_FBX_CLUSTER] = {"Deformer", "Cluster"},
    [FW_FBX_BLEND_SHAPE] = {"Deformer", "BlendShape"},
    [FW_FBX_CHANNEL] = {"Deformer", "BlendShapeChannel"},
    [FW_FBX_SHAPE] = {"Geometry", "Shape"},
    [FW_FBX_POSE] = {"Pose", NULL},
    [FW_FBX_MATERIAL] = {"Material", NULL},
    [FW_FBX_TEXTURE] = {"Texture", NULL},
    [FW_FBX_LAYERED_TEXTURE] = {"LayeredTexture", NULL},
    [FW_FBX_VIDEO] = {"Video", NULL},
    [FW_FBX_STACK] = {"AnimationStack", NULL},
    [FW_FBX_LAYER] = {"AnimationLayer", NULL},
    [FW_FBX_CURVE_NODE] = {"AnimationCurveNode", NULL},
    [FW_FBX_CURVE] = {"AnimationCurve", NULL},
};

typedef struct fw_fbx_entry {
    int64_t id;
    fw_fbx_object *object;
} entry;

static fw_fbx_kind kind_of(const fw_fbx_record *record) {
    for (fw_fbx_kind kind = FW_FBX_MODEL; kind < FW_FBX_KIND_COUNT; kind++)
        if (fw_fbx_equals(record->name, KINDS[kind].type) &&
            (!KINDS[kind].subtype || fw_fbx_equals(fw_fbx_string(record, 2), KINDS[kind].subtype)))
            return kind;
    return FW_FBX_OTHER;
}

/* Of objects with one identifier, the file's first comes first. */
static int compare_entries(const void *a, const void *b) {
    const entry *left = a, *right = b;
    if (left->id != right->id)
        return left->id < right->id ? -1 : 1;
    return (left->object > right->object) - (left->object < right->object);
}

fw_fbx_object *fw_fbx_find(const fw_fbx_document *document, int64_t id) {
    size_t low = 0;
    for (size_t high = document->object_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (document->by_id[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return id != 0 && low < document->object_count && document->by_id[low].id == id ? document->by_id[low].object
                                                                                    : NULL;
}

static size_t count_children(const fw_fbx_record *record) {
    size_t count = 0;
    FW_FBX_EACH (child, record)
        count++;
    return count;
}

static void reserve_id(fw_fbx_document *document, int64_t id) {
    if (id >= document->next_id && id < LAST_NEW_ID)
        document->next_id = id + 1;
}

/* Those to the root, or to an object that is missing, are left out. */
static void list_links(fw_fbx_document *document, const fw_fbx_record *connections) {
    FW_FBX_EACH (record, connections) {
        /* The first value says which ends are properties. Each of those has its name after its object. */
        fw_bytes ends = fw_fbx_string(record, 0);
        size_t parent_at = fw_starts_with(ends, "P") ? 3 : 2;
        int64_t child = fw_fbx_integer(record, 1), parent = fw_fbx_integer(record, parent_at);
        fw_fbx_link link = {.child = fw_fbx_find(document, child),
                            .parent = fw_fbx_find(document, parent),
                            .property = fw_fbx_string(record, parent_at + 1),
                            .record = record};
        reserve_id(document, child);
        reserve_id(document, parent);
        if (link.child && link.parent && parent_at == 2)
            document->links[document->link_count++] = link;
    }
}

/* ZBrush connects its deformers twice, which must not double their shapes. Only the connections of geometries and
 * deformers are looked at. */
static bool drop_repeated_links(fw_fbx_document *document) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = document->tree->ctx;
    size_t count = document->link_count;
    int64_t *ends = FW_NEW(ctx, &scratch, int64_t, 2 * count);
    for (size_t i = 0; ends && i < count; i++) {
        const fw_fbx_link *link = &document->links[i];
        bool may_repeat =
            link->child->kind < FW_FBX_MESH || link->child->kind > FW_FBX_CHANNEL || link->property.size > 0;
        ends[2 * i] = may_repeat ? (int64_t)i : link->child->id;
        ends[2 * i + 1] = may_repeat ? 0 : link->parent->id;
    }
    const uint32_t *first = ends ? fw_first_equal_keys(ctx, &scratch, ends, 2 * sizeof *ends, count) : NULL;

    document->link_count = 0;
    for (size_t i = 0; first && i < count; i++) {
        if (first[i] == i)
            document->links[document->link_count++] = document->links[i];
        else
            fw_fbx_remove(document->links[i].record);
    }
    return first != NULL;
}

static void chain_links(const fw_fbx_document *document) {
    for (fw_fbx_link *link = document->links + document->link_count; link > document->links;) {
        link--;
        link->next_child = link->parent->children;
        link->next_parent = link->child->parents;
        link->parent->children = link->child->parents = link;
    }
}

bool fw_fbx_index_objects(fw_fbx_tree *tree, fw_fbx_document *document) {
    fw_context *ctx = tree->ctx;
    const fw_fbx_record *objects = fw_fbx_child(&tree->root, "Objects");
    const fw_fbx_record *connections = fw_fbx_child(&tree->root, "Connections");
    if (tree->has_failed)
        return false;
    if (!objects || !connections)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "the FBX has no %s, so it may be cut off",
                       objects ? "Connections" : "Objects");
    size_t count = count_children(objects);
    *document = (fw_fbx_document){
        .tree = tree,
        .objects = FW_NEW(ctx, tree->arena, fw_fbx_object, count),
        .by_id = FW_NEW(ctx, tree->arena, entry, count),
        .links = FW_NEW(ctx, tree->arena, fw_fbx_link, count_children(connections)),
        .next_id = FIRST_NEW_ID,
    };
    if (!document->objects || !document->by_id || !document->links)
        return false;

    FW_FBX_EACH (record, objects) {
        fw_fbx_kind kind = kind_of(record);
        fw_fbx_object *object = &document->objects[document->object_count];
        *object = (fw_fbx_object){.id = fw_fbx_integer(record, 0),
                                  .kind = kind,
                                  .rank = (uint32_t)document->counts[kind]++,
                                  .record = record};
        document->by_id[document->object_count++] = (entry){object->id, object};
        reserve_id(document, object->id);
    }
    reserve_id(document, fw_fbx_integer(fw_fbx_child(fw_fbx_child(&tree->root, "Documents"), "Document"), 0));
    qsort(document->by_id, count, sizeof(entry), compare_entries);
    list_links(document, connections);
    if (!drop_repeated_links(document))
        return false;
    chain_links(document);
    return true;
}

fw_fbx_link *fw_fbx_skip_to(fw_fbx_link *link, fw_fbx_kind kind) {
    while (link && link->child->kind != kind)
        link = link->next_child;
    return link;
}

fw_fbx_object *fw_fbx_first_child(const fw_fbx_object *object, fw_fbx_kind kind) {
    const fw_fbx_link *link = fw_fbx_skip_to(object ? object->children : NULL, kind);
    return link ? link->child : NULL;
}

/* A link to a property, such as a camera's LookAtProperty, makes no parent. */
fw_fbx_object *fw_fbx_first_parent(const fw_fbx_object *object, fw_fbx_kind kind) {
    for (const fw_fbx_link *link = object ? object->parents : NULL; link; link = link->next_parent)
        if (link->parent->kind == kind && link->property.size == 0)
            return link->parent;
    return NULL;
}

fw_bytes fw_fbx_raw_name(const fw_fbx_object *object) {
    fw_bytes name = fw_fbx_string(object->record, 1);
    const char *separator = memmem(name.data, name.size, "\0\1", 2);
    if (separator)
        return fw_bytes_between(name.data, separator);
    separator = memmem(name.data, name.size, "::", 2);
    return separator ? fw_bytes_between(separator + 2, name.data + name.size) : name;
}

const char *fw_fbx_name(const fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_object *object) {
    return fw_fbx_copy_name(tree, arena, fw_fbx_raw_name(object));
}

bool fw_fbx_fail_in(const fw_fbx_tree *tree, const fw_fbx_object *object) {
    fw_bytes name = fw_fbx_raw_name(object);
    return tree->ctx->error.code == FW_ERROR_INVALID_FILE &&
           fw_fail_within(tree->ctx, "the FBX's %s \"%.*s\"", KINDS[object->kind].type, FW_EXCERPT(name));
}

fw_fbx_record *fw_fbx_property(const fw_fbx_record *owner, const char *name) {
    const fw_fbx_record *properties = fw_fbx_child(owner, "Properties70");
    FW_FBX_EACH (property, properties)
        if (fw_fbx_equals(fw_fbx_string(property, 0), name))
            return property;
    return NULL;
}

double fw_fbx_number_property(const fw_fbx_record *owner, const char *name, double absent) {
    return fw_fbx_number(fw_fbx_property(owner, name), FW_FBX_PROPERTY_VALUE, absent);
}

fw_vec3 fw_fbx_vector_property(const fw_fbx_record *owner, const char *name, fw_vec3 absent) {
    const fw_fbx_record *property = fw_fbx_property(owner, name);
    for (size_t k = 0; k < 3; k++)
        absent.axis[k] = fw_fbx_number(property, FW_FBX_PROPERTY_VALUE + k, absent.axis[k]);
    return absent;
}

static fw_fbx_record *definition_of(const fw_fbx_tree *tree, const char *type) {
    const fw_fbx_record *definitions = fw_fbx_child(&tree->root, "Definitions");
    FW_FBX_EACH (definition, definitions)
        if (fw_fbx_equals(fw_fbx_string(definition, 0), type))
            return definition;
    return NULL;
}

const fw_fbx_record *fw_fbx_template(const fw_fbx_tree *tree, const char *type) {
    return fw_fbx_child(definition_of(tree, type), "PropertyTemplate");
}

fw_fbx_record *fw_fbx_ensure_property(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type,
                                      const char *label, const char *flags) {
    fw_fbx_record *property = fw_fbx_property(owner, name);
    return property
               ? property
               : fw_fbx_add(tree, fw_fbx_ensure(tree, owner, "Properties70"), "P", "SSSS", name, type, label, flags);
}

void fw_fbx_put_vector(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type, const char *flags,
                       fw_vec3 value) {
    if (!tree->has_failed && !fw_is_in_range(value))
        tree->has_failed =
            !fw_fail(tree->ctx, FW_ERROR_UNSOLVABLE, "the result has a number beyond 1e30 in the FBX's %s", name);
    fw_fbx_record *property =
        fw_fbx_ensure_property(tree, owner, name, type, strcmp(type, "Vector3D") == 0 ? "Vector" : "", flags);
    fw_fbx_set(tree, property, FW_FBX_PROPERTY_VALUE, "DDD", value.x, value.y, value.z);
}

void fw_fbx_put_number(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *flags, double value) {
    fw_fbx_record *property =
        fw_fbx_ensure_property(tree, owner, name, flags[0] ? "Number" : "double", flags[0] ? "" : "Number", flags);
    fw_fbx_set(tree, property, FW_FBX_PROPERTY_VALUE, "D", value);
}

void fw_fbx_put_integer(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type, int value) {
    fw_fbx_record *property =
        fw_fbx_ensure_property(tree, owner, name, type, strcmp(type, "int") == 0 ? "Integer" : "", "");
    fw_fbx_set(tree, property, FW_FBX_PROPERTY_VALUE, "I", value);
}

void fw_fbx_put_string(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *value) {
    fw_fbx_set(tree, fw_fbx_ensure_property(tree, owner, name, "KString", "", ""), FW_FBX_PROPERTY_VALUE, "S", value);
}

static void change_count(fw_fbx_tree *tree, fw_fbx_record *owner, int change) {
    fw_fbx_record *count = fw_fbx_ensure(tree, owner, "Count");
    fw_fbx_set(tree, count, 0, "I", (int)fw_clamp(fw_fbx_number(count, 0, 0) + change, 0, INT32_MAX));
}

static void count_object(fw_fbx_tree *tree, const char *type, int change) {
    fw_fbx_record *definitions = fw_fbx_child(&tree->root, "Definitions"), *definition = definition_of(tree, type);
    change_count(tree, definitions, change);
    change_count(tree, definition ? definition : fw_fbx_add(tree, definitions, "ObjectType", "S", type), change);
}

static int64_t take_id(fw_fbx_document *document) {
    while (fw_fbx_find(document, document->next_id))
        document->next_id++;
    return document->next_id++;
}

fw_fbx_object fw_fbx_add_object(fw_fbx_document *document, const char *type, const char *class_name, const char *name,
                                const char *subtype) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object object = {.id = take_id(document)};
    object.record =
        fw_fbx_add(tree, fw_fbx_child(&tree->root, "Objects"), type, "LNS", object.id, name, class_name, subtype);
    if (object.record)
        object.record->has_block = true;
    count_object(tree, type, 1);
    return object;
}

fw_fbx_object fw_fbx_copy_object(fw_fbx_document *document, const fw_fbx_object *object) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object copy = {.id = take_id(document), .kind = object->kind};
    copy.record = fw_fbx_copy(tree, fw_fbx_child(&tree->root, "Objects"), object->record);
    fw_fbx_set(tree, copy.record, 0, "L", copy.id);
    count_object(tree, KINDS[object->kind].type, 1);
    return copy;
}

void fw_fbx_remove_object(fw_fbx_document *document, const fw_fbx_object *object) {
    if (!object->record->parent)
        return;
    fw_fbx_remove(object->record);
    for (const fw_fbx_link *link = object->children; link; link = link->next_child)
        fw_fbx_remove(link->record);
    for (const fw_fbx_link *link = object->parents; link; link = link->next_parent)
        fw_fbx_remove(link->record);
    count_object(document->tree, KINDS[object->kind].type, -1);
}

void fw_fbx_connect(fw_fbx_tree *tree, int64_t child, int64_t parent, const char *property) {
    fw_fbx_add(tree, fw_fbx_child(&tree->root, "Connections"), "C", property ? "SLLS" : "SLL", property ? "OP" : "OO",
               child, parent, property);
}

void fw_fbx_copy_link(fw_fbx_tree *tree, const fw_fbx_link *link, int64_t child, int64_t parent) {
    fw_fbx_set(tree, fw_fbx_copy(tree, fw_fbx_child(&tree->root, "Connections"), link->record), 1, "LL", child, parent);
}
