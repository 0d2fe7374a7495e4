/* Landmark files, as they stand: nothing here is checked against a mesh. */
#ifndef FW_FORMATS_LISTS_LANDMARKS_H
#define FW_FORMATS_LISTS_LANDMARKS_H

#include "base/buffer.h"
#include "formats/json/reader.h"

typedef enum fw_landmark_kind {
    FW_LANDMARK_UNPLACED,
    FW_LANDMARK_POSITION,
    FW_LANDMARK_VERTEX,
    FW_LANDMARK_TRIANGLE
} fw_landmark_kind;

typedef enum fw_goal_kind {
    FW_GOAL_NONE,
    FW_GOAL_TARGET,
    FW_GOAL_DISPLACEMENT
} fw_goal_kind;

typedef struct fw_listed_landmark {
    fw_landmark_kind kind;
    uint32_t index;   /* of the vertex or the triangle */
    fw_vec3 point;    /* the position, or the weights of the triangle's corners */
    const char *name; /* may be NULL */
    fw_goal_kind goal_kind;
    fw_vec3 goal;
    size_t line; /* 0 in JSON */
} fw_listed_landmark;

/* What a reader is given, and adds to. */
typedef struct fw_landmark_file {
    fw_context *ctx;
    fw_arena *arena; /* owns the names */
    size_t limit;
    const char *limit_option; /* what raises the limit; may be NULL */
    bool is_goals_only;       /* a list of targets or displacements, whose columns may be named so */
    fw_buffer *landmarks;     /* of fw_listed_landmark */
    bool is_mesh_in_ras;
} fw_landmark_file;

static inline bool fw_add_landmark(const fw_landmark_file *file, const fw_listed_landmark *landmark) {
    if (!fw_check_limit(file->ctx, file->landmarks->size / sizeof *landmark + 1, "locations", file->limit,
                        file->limit_option))
        return false;
    fw_buffer_append(file->landmarks, landmark, sizeof *landmark);
    return fw_buffer_check(file->ctx, file->landmarks);
}

/* The two ways in which Slicer's axes can point. They differ in the signs of x and y. */
typedef enum fw_space {
    FW_SPACE_UNSTATED,
    FW_SPACE_LPS,
    FW_SPACE_RAS
} fw_space;

/* True if the header of an OBJ, PLY or STL file says SPACE=RAS. Slicer takes any other mesh to be in LPS. */
bool fw_is_marked_ras(fw_bytes mesh_file);

static inline fw_vec3 fw_to_mesh_space(const fw_landmark_file *file, fw_space space, fw_vec3 point) {
    bool is_turned = space == (file->is_mesh_in_ras ? FW_SPACE_LPS : FW_SPACE_RAS);
    return is_turned ? fw_vec(0 - point.x, 0 - point.y, point.z) : point;
}

/* A spreadsheet runs a cell that begins so, unless an apostrophe stands before it. */
static inline bool fw_looks_like_formula(char first) {
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r';
}

/* Plain columns, CSV and Slicer's .fcsv. */
bool fw_read_landmark_table(const fw_landmark_file *file, fw_bytes text);

/* MeshLab's .pp. */
bool fw_read_picked_points(const fw_landmark_file *file, fw_bytes text);

/* Slicer's .mrk.json. */
bool fw_is_slicer_markups(const fw_json *root);
bool fw_read_slicer_markups(const fw_landmark_file *file, const fw_json *root);

/* Wrap's points. A list of [triangle, u, v] looks like positions, so only wrap_triples.h can tell it. */
bool fw_is_wrap_points(const fw_json *root);
bool fw_read_wrap_points(const fw_landmark_file *file, const fw_json *root);
bool fw_could_be_wrap_triple(fw_vec3 triple);

#endif
