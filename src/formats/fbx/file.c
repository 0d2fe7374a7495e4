#include "formats/fbx/file.h"

#include "formats/fbx/binary.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/text.h"

bool fw_is_fbx(fw_bytes bytes) {
    return fw_fbx_is_binary(bytes) || fw_fbx_is_text(bytes);
}

/* A file that states none is damaged, and parsing it says how. */
static bool check_version(fw_context *ctx, uint32_t version) {
    return version == 0 || version / 1000 == 7 ||
           fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                   "the file is FBX %u.%u, and only FBX 7 is read; export it again as FBX 2014 to 2020, or convert it "
                   "with Autodesk's FBX Converter",
                   version / 1000, version % 1000 / 100);
}

fw_fbx_tree *fw_fbx_open(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    bool is_binary = fw_fbx_is_binary(bytes);
    fw_fbx_tree *tree = FW_NEW(ctx, arena, fw_fbx_tree, 1);
    if (!tree || !check_version(ctx, is_binary ? fw_fbx_binary_version(bytes) : fw_fbx_text_version(bytes)))
        return NULL;
    *tree = (fw_fbx_tree){.ctx = ctx, .arena = arena};
    bool is_parsed = is_binary ? fw_fbx_parse_binary(tree, bytes) : fw_fbx_parse_text(tree, bytes);
    return is_parsed && check_version(ctx, tree->version) ? tree : NULL;
}

bool fw_fbx_save(const fw_fbx_tree *tree, fw_buffer *out) {
    if (tree->has_failed)
        return false;
    if (tree->syntax != FW_FBX_TEXT)
        return fw_fbx_save_binary(tree, out);
    fw_fbx_save_text(tree, out);
    return true;
}
