/* An FBX file's objects, their properties, and the connections between them. Edits change the tree alone: to see added
 * objects and connections here, index it again. */
#ifndef FW_FORMATS_FBX_DOCUMENT_H
#define FW_FORMATS_FBX_DOCUMENT_H

#include "formats/fbx/tree.h"

typedef enum fw_fbx_kind {
    FW_FBX_OTHER,
    FW_FBX_MODEL,
    FW_FBX_MESH,
    FW_FBX_SKIN,
    FW_FBX_CLUSTER, /* what one joint carries of a skin */
    FW_FBX_BLEND_SHAPE,
    FW_FBX_CHANNEL, /* one slider of a blend shape */
    FW_FBX_SHAPE,   /* a channel's deltas at one weight */
    FW_FBX_POSE,
    FW_FBX_MATERIAL,
    FW_FBX_TEXTURE,
    FW_FBX_LAYERED_TEXTURE,
    FW_FBX_VIDEO, /* a texture's image */
    FW_FBX_STACK, /* a take */
    FW_FBX_LAYER,
    FW_FBX_CURVE_NODE,
    FW_FBX_CURVE,
    FW_FBX_KIND_COUNT
} fw_fbx_kind;

typedef struct fw_fbx_object {
    int64_t id;
    fw_fbx_kind kind;
    uint32_t rank; /* among the objects of its kind */
    fw_fbx_record *record;
    struct fw_fbx_link *children, *parents; /* in the file's order */
} fw_fbx_object;

typedef struct fw_fbx_link {
    fw_fbx_object *child, *parent;
    fw_bytes property; /* of the parent; empty if the link is to the whole */
    fw_fbx_record *record;
    struct fw_fbx_link *next_child, *next_parent;
} fw_fbx_link;

typedef struct fw_fbx_document {
    fw_fbx_tree *tree;
    size_t object_count, link_count;
    fw_fbx_object *objects;
    fw_fbx_link *links;
    struct fw_fbx_entry *by_id;
    size_t counts[FW_FBX_KIND_COUNT];
    int64_t next_id;
} fw_fbx_document;

bool fw_fbx_index_objects(fw_fbx_tree *tree, fw_fbx_document *document);

/* NULL if there is none. */
fw_fbx_object *fw_fbx_find(const fw_fbx_document *document, int64_t id);

#define FW_FBX_EACH_OBJECT(object, document, wanted)                                                                   \
    for (fw_fbx_object * (object) = (document)->objects; (object) < (document)->objects + (document)->object_count;    \
         (object)++)                                                                                                   \
        if ((object)->kind == (wanted))

#define FW_FBX_EACH_LINK(link, object, wanted)                                                                         \
    for (fw_fbx_link * (link) = fw_fbx_skip_to((object) ? (object)->children : NULL, wanted); link;                    \
         (link) = fw_fbx_skip_to((link)->next_child, wanted))

/* This link or the next one to its parent whose child is of a kind. */
fw_fbx_link *fw_fbx_skip_to(fw_fbx_link *link, fw_fbx_kind kind);

/* The first of a kind that is connected below an object, or above it. The object may be NULL, and so may they. */
fw_fbx_object *fw_fbx_first_child(const fw_fbx_object *object, fw_fbx_kind kind);
fw_fbx_object *fw_fbx_first_parent(const fw_fbx_object *object, fw_fbx_kind kind);

/* Without its class. */
fw_bytes fw_fbx_raw_name(const fw_fbx_object *object);
const char *fw_fbx_name(const fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_object *object);

/* For `return fw_fbx_fail_in(...)`: says which object the error that is set was found in. */
bool fw_fbx_fail_in(const fw_fbx_tree *tree, const fw_fbx_object *object);

/* A property is a record: its name, type, label and flags, and from this position on its value. */
#define FW_FBX_PROPERTY_VALUE 4

fw_fbx_record *fw_fbx_property(const fw_fbx_record *owner, const char *name);
double fw_fbx_number_property(const fw_fbx_record *owner, const char *name, double absent);
fw_vec3 fw_fbx_vector_property(const fw_fbx_record *owner, const char *name, fw_vec3 absent);

/* The owner of the properties that objects of a type, such as "Model", have unless they say otherwise. */
const fw_fbx_record *fw_fbx_template(const fw_fbx_tree *tree, const char *type);

/* The owner's property, which is added without a value if it has none of that name. */
fw_fbx_record *fw_fbx_ensure_property(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type,
                                      const char *label, const char *flags);

/* These set the value of such a property. A vector's flags are "A" if it can be animated, and else empty. */
void fw_fbx_put_vector(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type, const char *flags,
                       fw_vec3 value);
void fw_fbx_put_number(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *flags, double value);
void fw_fbx_put_integer(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *type, int value);
void fw_fbx_put_string(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const char *value);

/* These keep the counts in Definitions true. What they add has no links, and after a failure no record. */
fw_fbx_object fw_fbx_add_object(fw_fbx_document *document, const char *type, const char *class_name, const char *name,
                                const char *subtype);
fw_fbx_object fw_fbx_copy_object(fw_fbx_document *document, const fw_fbx_object *object);
void fw_fbx_remove_object(fw_fbx_document *document, const fw_fbx_object *object); /* with its connections */

/* A parent of 0 is the scene's root. `property` may be NULL. */
void fw_fbx_connect(fw_fbx_tree *tree, int64_t child, int64_t parent, const char *property);

/* Adds a connection like this one between other objects. */
void fw_fbx_copy_link(fw_fbx_tree *tree, const fw_fbx_link *link, int64_t child, int64_t parent);

#endif
