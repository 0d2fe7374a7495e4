/* A glTF file's JSON and the bytes that it refers to, with every index and byte range checked. */
#ifndef FW_FORMATS_GLTF_DOCUMENT_H
#define FW_FORMATS_GLTF_DOCUMENT_H

#include "formats/codec.h"
#include "formats/json/reader.h"

enum {
    FW_GLB_MAGIC = 0x46546C67,
    FW_GLB_JSON_CHUNK = 0x4E4F534A,
    FW_GLB_BINARY_CHUNK = 0x004E4942
};

/* An array with constant-time access. */
typedef struct fw_gltf_list {
    size_t count;
    const fw_json *items;
} fw_gltf_list;

/* The buffer of the views that were unpacked from Draco streams. */
#define FW_GLTF_FROM_DRACO (FW_NONE - 1)

typedef struct fw_gltf_view {
    fw_bytes bytes;
    uint32_t buffer;
    size_t offset;
    size_t stride;                     /* 0 if elements are packed */
    const struct fw_gltf_view *packed; /* the meshopt data that `bytes` came from, or NULL */
    uint32_t draco_stream, draco_id;   /* the view and the attribute that they came from, if from Draco */
} fw_gltf_view;

typedef struct fw_gltf_document {
    fw_json root;
    size_t data_size;     /* of all buffers */
    size_t unpacked_size; /* of all that was compressed */
    const char *meshopt;  /* the extension's name if views were unpacked with it, else NULL */
    fw_gltf_list accessors, meshes, nodes, skins, materials;
    size_t view_count, image_count;
    fw_gltf_view *views;
    fw_bytes *images; /* the content of those that came as a data URI or a companion; empty for the others */
} fw_gltf_document;

/* Zeroed room for data that was compressed, within the limit on all such data. */
char *fw_gltf_allocate_unpacked(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, size_t size);

/* The item of an array, such as extensionsUsed, that is this string; or NULL. */
cJSON *fw_gltf_find_name(const cJSON *array, const char *name);

/* An absent member is an empty list. */
bool fw_gltf_list_of(fw_context *ctx, fw_arena *arena, const fw_json *object, const char *key, fw_gltf_list *list);

static inline cJSON *fw_gltf_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* A member that fw_gltf_check_references has passed, or FW_NONE if it is absent. */
static inline uint32_t fw_gltf_index(const cJSON *object, const char *key) {
    const cJSON *member = fw_gltf_get(object, key);
    return cJSON_IsNumber(member) ? (uint32_t)member->valueint : FW_NONE;
}

#endif
