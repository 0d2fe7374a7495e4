#include "ops/landmarks.h"

#include "ops/checks.h"

/* A given position within this many eye spans of the surface was meant to lie on it. */
#define ON_SURFACE 0.01

static const char *const FORMAT_HELP[] = {
    "Each point's name, triangle and position, the face's frame, and the report.",
    "Columns `name`, `x`, `y` and `z`.",
    "MeshLab's picked points, `.pp`.",
    "3D Slicer's markups, `.mrk.json`.",
    "Wrap's `[triangle, u, v]`, in order and without names.",
};

const fw_field FW_LANDMARKS_FIELDS[] = {
    {FW_FIELD(fw_landmarks_request, mesh, MESH), .is_required = true, .example = "head.obj",
     .help = "A head, a bust or a body, in any pose and unit."},
    {"landmarks", .kind = FW_FIELD_DATA, .schema = "Landmarks", .example = "clicks.pp",
     .help = "Points that are known, with standard names such as `nose_tip`. They are kept, and guide the others."},
    {FW_FIELD(fw_landmarks_request, find, FLAG), .initial = "true", .example = "false",
     .help = "With `false` no face is looked for, and the result is `landmarks` alone, whatever their names. That "
             "converts a landmark file."},
    {FW_FIELD(fw_landmarks_request, format, CHOICE), .choices = FW_LANDMARK_FORMAT_NAMES, .choice_help = FORMAT_HELP,
     .initial = "json", .schema = "LandmarkFormat", .example = "meshlab", .help = "The result's format."},
    {0},
};

static bool is_vertex(const fw_anchor *anchor) {
    return anchor->vertices[0] == anchor->vertices[1] && anchor->vertices[0] == anchor->vertices[2];
}

/* An anchor knows its corners but not its triangle's number, so one pass over the triangles looks for them. */
static bool number_triangles(fw_context *ctx, const fw_mesh *mesh, const fw_landmark_list *list, fw_mark *marks) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *triangles = fw_mesh_triangles(ctx, &scratch, mesh);
    uint32_t *first_at = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    uint32_t *next = FW_NEW_UNSET(ctx, &scratch, uint32_t, list->count);
    if (!triangles || !first_at || !next)
        return false;

    /* Chain the landmarks by their first corners. */
    for (uint32_t i = 0; i < list->count; i++) {
        const fw_anchor *anchor = &list->locations[i].anchor;
        if (!list->locations[i].is_anchored || is_vertex(anchor))
            continue;
        next[i] = first_at[anchor->vertices[0]];
        first_at[anchor->vertices[0]] = i;
    }

    for (uint32_t t = 0; t < fw_mesh_triangle_count(mesh); t++) {
        const uint32_t *corners = &triangles[3 * (size_t)t];
        for (uint32_t i = first_at[corners[0]]; i != FW_NONE; i = next[i])
            if (memcmp(corners, list->locations[i].anchor.vertices, 3 * sizeof *corners) == 0)
                marks[i].triangle = t;
        if (first_at[corners[0]] != FW_NONE && !fw_check_running(ctx))
            return false;
    }
    return true;
}

static bool list_given(fw_op *op, const fw_landmarks_request *request, fw_marks *marks) {
    const fw_landmark_list *list = &request->landmarks;
    if (list->count == 0)
        return fw_fail(op->ctx, FW_ERROR_MISSING_FIELD, "landmarks is missing, and find is false");
    *marks = (fw_marks){list->count, FW_NEW(op->ctx, op->arena, fw_mark, list->count), NULL};
    if (!marks->items)
        return false;

    for (size_t i = 0; i < list->count; i++) {
        const fw_location *location = &list->locations[i];
        const fw_anchor *anchor = &location->anchor;
        marks->items[i] = (fw_mark){
            .name = list->names ? list->names[i] : NULL,
            .position = location->position,
            .vertex = location->is_anchored && is_vertex(anchor) ? anchor->vertices[0] : FW_NONE,
            .triangle = FW_NONE,
            .barycentric = {anchor->weights[0], anchor->weights[1], anchor->weights[2]},
        };
    }
    return number_triangles(op->ctx, request->mesh->mesh, list, marks->items);
}

static fw_mark mark_found(const fw_mesh *mesh, const fw_landmarks *found, size_t number) {
    const fw_landmark *point = &found->points[number];
    fw_mark mark = {fw_landmark_name(number), point->location.position, .vertex = FW_NONE, .triangle = FW_NONE};
    fw_anchor anchor;
    fw_mesh_triangle(mesh, point->triangle, anchor.vertices);
    memcpy(anchor.weights, point->barycentric, sizeof anchor.weights);

    /* A point that was given off the surface stays where it is, and so has no triangle. */
    fw_vec3 on_surface = fw_anchor_sample(&anchor, mesh->positions);
    if (fw_distance(on_surface, mark.position) <= ON_SURFACE * found->frame.span) {
        mark.position = on_surface;
        mark.triangle = point->triangle;
        memcpy(mark.barycentric, point->barycentric, sizeof mark.barycentric);
    }
    return mark;
}

bool fw_op_landmarks(fw_op *op, const fw_landmarks_request *request, fw_marks *marks) {
    const fw_mesh *mesh = request->mesh->mesh;
    fw_warn_of_far_landmarks(op->ctx, &request->landmarks, mesh);
    if (!request->find)
        return list_given(op, request, marks);

    const fw_landmarks *found = fw_op_find_landmarks(op, request->mesh, &request->landmarks);
    fw_mark *items = found ? FW_NEW_UNSET(op->ctx, op->arena, fw_mark, FW_LANDMARK_COUNT) : NULL;
    const char **doubtful = items ? FW_NEW_UNSET(op->ctx, op->arena, const char *, FW_LANDMARK_COUNT) : NULL;
    if (!doubtful)
        return false;

    size_t doubtful_count = 0;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        items[i] = mark_found(mesh, found, i);
        if (found->points[i].doubt > FW_DOUBTFUL)
            doubtful[doubtful_count++] = items[i].name;
    }
    fw_note_names(&op->findings, "doubtful_points", doubtful, doubtful_count);
    fw_warn_of_doubts(op->ctx, found, request->mesh->label);
    *marks = (fw_marks){FW_LANDMARK_COUNT, items, found};
    return true;
}
