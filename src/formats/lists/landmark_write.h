/* Writing landmarks in the forms that landmarks.h reads. */
#ifndef FW_FORMATS_LISTS_LANDMARK_WRITE_H
#define FW_FORMATS_LISTS_LANDMARK_WRITE_H

#include "base/buffer.h"
#include "mesh/mesh.h"

typedef enum fw_landmark_format {
    FW_LANDMARKS_JSON,
    FW_LANDMARKS_CSV,
    FW_LANDMARKS_MESHLAB,
    FW_LANDMARKS_SLICER,
    FW_LANDMARKS_WRAP
} fw_landmark_format;

/* In that order, ending with NULL. */
extern const char *const FW_LANDMARK_FORMAT_NAMES[];

const char *fw_landmark_media_type(fw_landmark_format format);

/* The format that a file's name stands for where its extension is not a format's name, as in "a.pp"; else NULL. */
const char *fw_landmark_format_by_name(const char *file_name);

/* A landmark, and what ties it to its mesh: a vertex, a triangle, both or neither. */
typedef struct fw_mark {
    const char *name; /* may be NULL */
    fw_vec3 position;
    uint32_t vertex, triangle; /* or FW_NONE */
    double barycentric[3];
    const fw_vec3 *displacement; /* may be NULL. Only JSON and CSV hold it */
} fw_mark;

/* Numbers are exact. JSON is written as the member "landmarks" of an object that is open. */
void fw_put_landmarks(fw_buffer *out, fw_landmark_format format, const fw_mesh *mesh, const fw_mark *marks,
                      size_t count);

#endif
