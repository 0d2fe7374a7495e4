/* The formats that a result can be asked for in. Those of meshes come from the table in formats/mesh_file.c. */
#ifndef FW_OPS_FORMATS_H
#define FW_OPS_FORMATS_H

#include "formats/point_cache.h"

typedef enum fw_container {
    FW_CONTAINER_MESH,
    FW_CONTAINER_ZIP, /* of OBJs: the neutral and each shape */
    FW_CONTAINER_POINT_CACHE
} fw_container;

typedef struct fw_output_format {
    const fw_format_info *info; /* NULL until one is chosen */
    fw_container container;
    fw_format mesh;              /* of the mesh, or of the files in the zip */
    fw_point_cache_format cache; /* of the point cache */
} fw_output_format;

/* What an operation gives, which decides the formats that it offers. */
typedef enum fw_result_kind {
    FW_RESULT_MESH,
    FW_RESULT_SHAPES,
    FW_RESULT_MESH_OR_SHAPES, /* shapes, unless `after` is given */
    FW_RESULT_ANIMATION
} fw_result_kind;

typedef struct fw_format_list {
    size_t count;
    fw_output_format items[FW_FORMAT_COUNT + FW_POINT_CACHE_FORMAT_COUNT + 1];
} fw_format_list;

extern const fw_output_format FW_ZIP_FORMAT;

fw_output_format fw_mesh_format(fw_format format);

fw_format_list fw_formats_for(fw_result_kind kind);

/* The mesh's own format, unless that cannot hold the shapes that are added: then GLB. */
fw_output_format fw_default_format(const fw_mesh *mesh, bool adds_shapes);

#endif
