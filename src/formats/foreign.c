#include "formats/foreign.h"

#include "base/text.h"

#define EXPORT "export it as GLB, FBX, OBJ, PLY or STL"
#define UNPACK "unpack it first"

static const struct {
    const char *start, *kind, *remedy;
} FOREIGN[] = {
    {"PXR-USDC", "USD", EXPORT},
    {"#usda", "USD", EXPORT},
    {"Ogawa", "Alembic", EXPORT},
    {"BLENDER", "a Blender scene", EXPORT},
    {"//Maya", "a Maya scene", EXPORT},
    {"<?xml", "XML, such as COLLADA", EXPORT},
    {"PK\x03\x04", "a zip archive", UNPACK},
    {"\x1f\x8b", "packed with gzip", UNPACK},
    {"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the mesh with git lfs pull"},
};

void fw_explain_foreign_file(fw_context *ctx, fw_bytes bytes) {
    if (ctx->error.code != FW_ERROR_UNKNOWN_FORMAT && ctx->error.code != FW_ERROR_INVALID_FILE)
        return;
    for (size_t i = 0; i < FW_LENGTH(FOREIGN); i++)
        if (fw_starts_with(fw_skip_byte_order_mark(bytes), FOREIGN[i].start))
            fw_set_error(ctx, FW_ERROR_UNKNOWN_FORMAT, "the file is %s; %s", FOREIGN[i].kind, FOREIGN[i].remedy);
}
