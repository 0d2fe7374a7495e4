/* Bytes to mesh and back, in any format. A mesh written in the format it came in keeps all that its file had. */
#ifndef FW_FORMATS_MESH_FILE_H
#define FW_FORMATS_MESH_FILE_H

#include "formats/codec.h"
#include "formats/units.h"

extern const char *const FW_NORMALS_NAMES[];

/* Tells the format from the content. The mesh borrows the bytes. */
fw_mesh *fw_read_mesh(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

/* The mesh borrows its companions too. They may be NULL. */
fw_mesh *fw_read_mesh_with(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions);

/* The mesh, or a shallow copy with what the companions have of the material libraries and images that it names. */
const fw_mesh *fw_with_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                 const fw_companions *companions);

/* The format that fw_read_mesh takes the bytes for. A VRM counts as a GLB until it is read. */
fw_format fw_detect_format(fw_bytes bytes);

/* GLB, glTF or VRM. */
bool fw_is_gltf_format(fw_format format);

/* The length of the mesh's unit: as its file states it, or else `unstated`. */
double fw_mesh_metres_per_unit(const fw_mesh *mesh, fw_unit unstated);

typedef struct fw_write_options {
    fw_format format;
    const fw_vec3 *positions; /* the vertices' new places; NULL if they stay */
    /* The mesh's shapes as they are once it has moved, in their order. NULL has them turn and stretch with it. */
    const fw_shape *own_shapes;
    const fw_shape *shapes; /* morph targets to add, in place of any with the same name */
    size_t shape_count;
    const fw_shape_animation *animation; /* may be NULL; only for a format that holds one */
    bool fills_expressions; /* a VRM gets one for each shape with a standard name, and its empty presets are mixed */
    fw_normals normals;
    fw_unit unit;           /* of a mesh whose format states none */
    int precision;          /* significant digits; 0 resolves 1e-7 of the mesh's size */
    bool drops_compression; /* a glTF is written without meshopt and Draco */
    bool is_sparse;         /* JSON's shapes list only the vertices that they move */
} fw_write_options;

bool fw_write_mesh(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options, fw_buffer *out);

/* True if writing the mesh in this format edits the file that it came from. */
bool fw_keeps_its_file(const fw_mesh *mesh, fw_format format);

/* Rewrites such a file, if it holds shapes, with only these of them. See also formats/shape_list.h. */
bool fw_arrange_shapes(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                       fw_buffer *out);

typedef struct fw_format_info {
    const char *name;
    const char *media_type;
    bool holds_shapes;
    bool holds_animation;        /* of the shapes' weights */
    bool holds_rig;              /* materials with their textures, and skins */
    bool is_readable;            /* and not only written */
    const char *const *suffixes; /* of its files, in lower case, without the dot; ends with NULL */
} fw_format_info;

const fw_format_info *fw_format_info_of(fw_format format);

#endif
