#include "ops/formats.h"

static const fw_format_info ZIP_INFO = {.name = "zip", .media_type = "application/zip", .holds_shapes = true};

const fw_output_format FW_ZIP_FORMAT = {&ZIP_INFO, FW_CONTAINER_ZIP, .mesh = FW_FORMAT_OBJ};

fw_output_format fw_mesh_format(fw_format format) {
    return (fw_output_format){fw_format_info_of(format), FW_CONTAINER_MESH, .mesh = format};
}

fw_format_list fw_formats_for(fw_result_kind kind) {
    fw_format_list list = {0};
    for (fw_point_cache_format cache = 0; kind == FW_RESULT_ANIMATION && cache < FW_POINT_CACHE_FORMAT_COUNT; cache++)
        list.items[list.count++] =
            (fw_output_format){fw_point_cache_info(cache), FW_CONTAINER_POINT_CACHE, .cache = cache};
    for (fw_format format = 0; format < FW_FORMAT_COUNT; format++) {
        const fw_format_info *info = fw_format_info_of(format);
        if (kind == FW_RESULT_MESH || kind == FW_RESULT_MESH_OR_SHAPES ||
            (kind == FW_RESULT_SHAPES ? info->holds_shapes : info->holds_animation))
            list.items[list.count++] = fw_mesh_format(format);
    }
    if (kind == FW_RESULT_SHAPES || kind == FW_RESULT_MESH_OR_SHAPES)
        list.items[list.count++] = FW_ZIP_FORMAT;
    return list;
}

fw_output_format fw_default_format(const fw_mesh *mesh, bool adds_shapes) {
    fw_format own = mesh->file ? mesh->file->format : FW_FORMAT_OBJ;
    return fw_mesh_format(adds_shapes && !fw_format_info_of(own)->holds_shapes ? FW_FORMAT_GLB : own);
}
