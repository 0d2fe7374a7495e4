/* A model is a polygon mesh together with all else that its file holds. It never changes, so threads may share it. */
#ifndef FACEWARP_MODEL_H
#define FACEWARP_MODEL_H

#include <stdint.h>

#include "facewarp/session.h"

FW_BEGIN_DECLARATIONS

typedef struct fw_model fw_model;

/* Reads the bytes of a self-contained file, and tells its format from them. */
FW_API fw_model *fw_model_read(fw_session *session, const void *bytes, size_t size);

/* A file that a mesh's own names: an OBJ's MTL and its textures, or a glTF's buffers and images. */
typedef struct fw_model_file {
    const char *name; /* matched as it stands, or else without folders and letter case */
    const void *bytes;
    size_t size;
} fw_model_file;

/* As fw_model_read, with the files that came with it. The model copies what it needs, and no path is opened. */
FW_API fw_model *fw_model_read_with(fw_session *session, const void *bytes, size_t size, const fw_model_file *files,
                                    size_t file_count);

/* Face f has the vertices corners[face_starts[f]] up to corners[face_starts[f + 1]]: three or more. `face_starts`
 * has face_count + 1 entries, from 0, or is NULL if all faces are triangles. A point cloud has a face_count of 0. */
FW_API fw_model *fw_model_create(fw_session *session, const double *positions, size_t vertex_count,
                                 const uint32_t *corners, const uint32_t *face_starts, size_t face_count);

FW_API void fw_model_free(fw_model *model);

/* The arrays are laid out as for fw_model_create, and last as long as the model. A NULL model gives 0 or NULL. */
FW_API size_t fw_model_vertex_count(const fw_model *model);
FW_API size_t fw_model_face_count(const fw_model *model);
FW_API const double *fw_model_positions(const fw_model *model);
FW_API const uint32_t *fw_model_corners(const fw_model *model);
FW_API const uint32_t *fw_model_face_starts(const fw_model *model);

/* Its morph targets. A name is NULL past the last. `deltas` gets one displacement a vertex. */
FW_API size_t fw_model_shape_count(const fw_model *model);
FW_API const char *fw_model_shape_name(const fw_model *model, size_t shape);
FW_API bool fw_model_shape_deltas(fw_session *session, const fw_model *model, size_t shape, double *deltas);

/* A morph target that a program gives. */
typedef struct fw_model_shape {
    const char *name;     /* 1 to 255 bytes */
    const double *deltas; /* one displacement a vertex */
} fw_model_shape;

/* Places on a model: `count` vertex indices or `count` points, with the other NULL. */
typedef struct fw_model_places {
    size_t count;
    const uint32_t *vertices;
    const double *points;
    const char *const *names; /* may be NULL. Standard ones, such as "nose_tip", guide a search for the others */
} fw_model_places;

typedef struct fw_model_write_options {
    size_t size;
    const char *format;   /* such as "obj", "glb" or "vrm", or "zip" for OBJs of the neutral and each new shape */
    const char *normals;  /* "update" (NULL), "keep" or "drop" */
    const char *as_shape; /* a name: the positions become a morph target, and the mesh stays put */
    size_t precision;     /* significant digits in text, up to 17; 0 resolves 1e-7 of the mesh's size */
    const char *units;    /* of a mesh whose format states none, for glTF: "m" (NULL), "dm", "cm", "mm" or "in" */
    const fw_model_shape *shapes; /* up to 1000 morph targets to add */
    size_t shape_count;
    /* For a new shape whose name is taken: "backup", "replace" or "keep". NULL is "keep" for a rig, else "backup". */
    const char *existing;
    const char *compression; /* of a glTF with meshopt or Draco: "keep" (NULL) or "drop" */
} fw_model_write_options;

static inline fw_model_write_options fw_model_write_defaults(void) {
    fw_model_write_options options = {sizeof options, NULL, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL};
    return options;
}

/* Gives the bytes of a file, for fw_file_free, and sets *size. A NUL that is not counted follows them.
 * `positions` has one point a vertex, or is NULL if the vertices stay. A NULL format is the one that was read, or "obj"
 * if none was, or "glb" if that cannot hold the new shapes. */
FW_API void *fw_model_write(fw_session *session, const fw_model *model, const double *positions,
                            const fw_model_write_options *options, size_t *size);

FW_API void fw_file_free(void *bytes);

FW_END_DECLARATIONS

#endif
