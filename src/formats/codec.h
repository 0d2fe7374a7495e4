/* What every format's reader and writer is given, and gives back. The table of them is in mesh_file.c. */
#ifndef FW_FORMATS_CODEC_H
#define FW_FORMATS_CODEC_H

#include "base/number.h"
#include "mesh/mesh.h"

typedef enum fw_format {
    FW_FORMAT_OBJ,
    FW_FORMAT_JSON,
    FW_FORMAT_GLB,
    FW_FORMAT_GLTF,
    FW_FORMAT_PLY,
    FW_FORMAT_STL,
    FW_FORMAT_F32,
    FW_FORMAT_VRM,
    FW_FORMAT_FBX,
    FW_FORMAT_COUNT
} fw_format;

typedef enum fw_normals {
    FW_NORMALS_UPDATE,
    FW_NORMALS_KEEP,
    FW_NORMALS_DROP
} fw_normals;

typedef struct fw_mesh_file {
    fw_format format;
    fw_bytes bytes;
    const void *layout;            /* the format's own notes on where things are */
    const char *extras;            /* what only this format can hold, such as "lines and points"; may be NULL */
    const char *extras_beyond_rig; /* the same without materials and skins, perhaps empty; NULL if that is the same */
    double metres_per_unit;        /* 0 if the file states no unit */
    const fw_mat3
        *to_y_up; /* from its axes to x right, y up and z to the viewer; NULL if they are those, or unstated */
    const struct fw_materials *materials; /* may be NULL */

    /* Only an OBJ has these. */
    const uint32_t *smoothing_groups; /* one a face, or NULL */
    const fw_bytes *libraries;        /* what its mtllib statements say */
    size_t library_count;
} fw_mesh_file;

/* Files that came with a mesh's own, such as a glTF's .bin. `find` looks among them for one that the mesh names. */
typedef struct fw_companions {
    bool (*find)(void *self, fw_bytes name, fw_bytes *content);
    void *self;
} fw_companions;

/* For `find`. Unless it is exact, folders and letter case do not count. `own` may be NULL. */
bool fw_is_companion_named(const char *own, fw_bytes name, bool is_exact);

/* Weights of shapes over time. */
typedef struct fw_shape_animation {
    const char *name;
    size_t frame_count;
    double start, fps;     /* the first frame's time in seconds, and the rate */
    const double *weights; /* for each frame, one a shape */
    const double *times;   /* for each frame, rising, in place of `start` and `fps`; may be NULL */
    /* The shapes, which the mesh has or the write adds. NULL stands for all that it adds. */
    const char *const *shape_names;
    size_t shape_count;
} fw_shape_animation;

static inline double fw_animation_time(const fw_shape_animation *animation, size_t frame) {
    return animation->times ? animation->times[frame] : animation->start + (double)frame / animation->fps;
}

/* Ends the name of a shape that another has displaced. */
#define FW_BACKUP_SUFFIX ".original"

/* One of a mesh's shapes that stays in its file, perhaps under another name. One that is listed again is copied. */
typedef struct fw_kept_shape {
    uint32_t index;
    const char *name;
} fw_kept_shape;

/* The options of a write, with every default worked out. */
typedef struct fw_mesh_output {
    const fw_mesh *mesh;
    fw_format format;
    const fw_vec3 *positions;
    const fw_vec3 *normals; /* as many as the mesh has; NULL if it has none or they are dropped */
    fw_normals normals_mode;
    const fw_shape *own_shapes; /* one for each shape of the mesh, as it is to be written */
    const fw_shape *added_shapes;
    size_t added_shape_count;
    const fw_shape_animation *animation; /* may be NULL; it names its shapes */
    bool fills_expressions;
    double metres_per_unit; /* for a new file of a format that has a unit */
    fw_mat3 to_y_up;        /* for a new file of a format that has axes */
    fw_number_style position_style;
    fw_number_style unit_style; /* for normals, UVs and colours */
    bool drops_compression;     /* of a glTF */
    bool is_sparse;             /* for JSON's shapes */
} fw_mesh_output;

/* Notes what a mesh was read from. */
fw_mesh_file *fw_attach_file(fw_context *ctx, fw_arena *arena, fw_mesh *mesh, fw_format format, fw_bytes bytes);

/* True if the output adds a shape with this name, which then replaces the mesh's own. */
bool fw_output_replaces_shape(const fw_mesh_output *output, const char *name);

/* The mesh's own shape that an added one is under another name, as a backup is, if the file's copy of it still holds.
 * Else FW_NONE. */
uint32_t fw_output_copied_shape(const fw_mesh_output *output, const fw_shape *added);

/* True if the output gives one of the mesh's own shapes other deltas in a run of vertices. */
bool fw_output_changes_shape(const fw_mesh_output *output, size_t shape, size_t first, size_t count);

/* True if the mesh's shape `index` now moves vertices of an object that has no target for it. */
typedef bool fw_outgrowth_test(const void *argument, const fw_shape *shape, size_t index);

/* Has the output add such shapes anew, ahead of the others. */
bool fw_add_outgrown_shapes(fw_context *ctx, fw_arena *arena, fw_mesh_output *output, fw_outgrowth_test *outgrows,
                            const void *argument);

/* "name_number" */
const char *fw_numbered_name(fw_context *ctx, fw_arena *arena, const char *name, size_t number);

/* A name that comes again gets its position as a number, and gets it again if that name is taken too. */
bool fw_make_names_unique(fw_context *ctx, fw_arena *arena, const char **names, size_t count);

/* Something that a file may have besides its mesh. */
typedef struct fw_extra {
    const char *name;
    bool is_present;
    bool is_of_rig; /* materials and skins, which some other formats take over */
} fw_extra;

/* Sets the file's lists of extras. */
bool fw_list_extras(fw_context *ctx, fw_arena *arena, const fw_extra *extras, size_t count, fw_mesh_file *file);

#endif
