/* A changed copy of a glTF document. New data gets new accessors; saving gives them the indices of those that fell out
 * of use, so every other index stands and a file does not grow from one edit to the next.
 * An edit that fails sets the error and marks the editor, and later ones are harmless, so a writer checks at its end.
 */
#ifndef FW_FORMATS_GLTF_EDITOR_H
#define FW_FORMATS_GLTF_EDITOR_H

#include "formats/gltf/accessor.h"
#include "formats/gltf/meshopt.h"

typedef struct fw_gltf_new_view {
    size_t offset, size; /* in the editor's data */
    fw_meshopt_coding coding;
} fw_gltf_new_view;

typedef struct fw_gltf_editor {
    fw_context *ctx;
    fw_arena arena;
    const fw_gltf_document *source;
    cJSON *root;
    fw_buffer data;     /* of the new views */
    fw_buffer views;    /* a fw_gltf_new_view for each */
    fw_buffer replaced; /* for each new accessor, the uint32_t index of the one that it stands in for, or FW_NONE */
    size_t credit;      /* charged to the budget, and not yet spent on JSON */
    bool drops_compression;
    bool has_failed;
} fw_gltf_editor;

void fw_gltf_editor_release(fw_gltf_editor *editor);
#define FW_SCOPED_GLTF_EDITOR(name) __attribute__((cleanup(fw_gltf_editor_release))) fw_gltf_editor name = {0}

bool fw_gltf_edit(fw_context *ctx, const fw_gltf_document *source, fw_gltf_editor *editor);

/* Writes GLB, or JSON text with the buffer embedded. This ends the editing. */
bool fw_gltf_save(fw_gltf_editor *editor, fw_format format, fw_buffer *out);

/* Sets a member, or with no key appends an item. Takes the value, which may be NULL, and returns it. The key is static.
 */
cJSON *fw_gltf_put(fw_gltf_editor *editor, cJSON *parent, const char *key, cJSON *value);
void fw_gltf_put_number(fw_gltf_editor *editor, cJSON *parent, const char *key, double value);

/* The member, which is made if it is not an array, or not an object. */
cJSON *fw_gltf_array(fw_gltf_editor *editor, cJSON *parent, const char *key);
cJSON *fw_gltf_object(fw_gltf_editor *editor, cJSON *parent, const char *key);

/* A deep copy that counts against the memory budget. */
cJSON *fw_gltf_copy(fw_gltf_editor *editor, const cJSON *value);

/* An array's items, for access in constant time, with room for `extra` more. */
cJSON **fw_gltf_items(fw_gltf_editor *editor, const cJSON *array, size_t extra);

/* Gives the owner a new view, and returns the bytes to fill in before the next edit, or NULL. */
char *fw_gltf_add_view(fw_gltf_editor *editor, cJSON *owner, size_t size, fw_gltf_use use);

/* These add an accessor and return its index. It takes the name and extras of the one it `replaces`, if any.
 * In a meshopt file, deltas and attributes that were quantized are rounded, so that they compress. */
uint32_t fw_gltf_add_floats(fw_gltf_editor *editor, const double *values, size_t count, size_t width, fw_gltf_use use,
                            uint32_t replaces);
uint32_t fw_gltf_add_indices(fw_gltf_editor *editor, const uint32_t *indices, size_t count);
/* Four a vertex. */
uint32_t fw_gltf_add_joints(fw_gltf_editor *editor, const uint16_t *joints, size_t count);
/* Sparse if that is smaller. */
uint32_t fw_gltf_add_deltas(fw_gltf_editor *editor, const fw_shape *deltas, size_t count, uint32_t replaces);

#endif
