#include "preview/preview.h"

#include "base/classes.h"
#include "base/tasks.h"
#include "formats/colors.h"
#include "formats/image.h"
#include "mesh/excerpt.h"
#include "mesh/shading.h"
#include "preview/label.h"

/* In eye spans: the view of a face, with room for an open jaw. It is from a little to one side, in radians, since
 * from straight ahead a pout or a jutting jaw hardly shows. */
#define FACE_CENTRE fw_vec(0, -0.4, -0.2)
#define FACE_RADIUS 1.2
#define FACE_TURN 0.2
/* In radii of the view: how far before and behind its centre a face is drawn. */
#define FACE_FRONT 1.2
#define FACE_REACH 2.2
#define WHOLE_MARGIN 1.05

enum {
    MAX_LABEL_LINES = 3,
    PIXELS_PER_ZOOM = 384, /* of a picture's side, for each step in the size of the font */
    GUTTER = 2,
    PAPER = 32,
    PIXELS_PER_TRIANGLE = 2, /* a finer mesh is coarsened */
    LEAST_TRIANGLES = 150000
};

typedef struct sheet {
    const fw_preview_options *options;
    fw_camera camera;
    fw_excerpt part;
    fw_figure neutral;
    const uint32_t *first_in_place; /* for each vertex of the part */
    uint32_t *members;              /* how many of the mesh's vertices each stands for */

    size_t size, zoom, label_height, columns;
    fw_canvas canvas;
} sheet;

static const char *label_of(const fw_preview_options *options, size_t tile) {
    return tile == 0 ? "neutral" : options->shapes[tile - 1].name;
}

static fw_camera frame_face(const fw_face_frame *face) {
    fw_vec3 right = fw_face_direction(face, fw_vec(cos(FACE_TURN), 0, -sin(FACE_TURN)));
    return (fw_camera){{{right, face->up, fw_cross(right, face->up)}},
                       fw_from_face(face, FACE_CENTRE),
                       FACE_RADIUS * face->span,
                       FACE_FRONT};
}

/* With room for every shape. */
static fw_camera frame_whole(const fw_mesh *mesh, const fw_preview_options *options) {
    fw_box box = mesh->bounds;
    for (size_t s = 0; s < options->shape_count; s++)
        for (size_t i = 0; i < options->shapes[s].count; i++)
            fw_box_include(&box, fw_add(mesh->positions[options->shapes[s].vertices[i]], options->shapes[s].deltas[i]));
    double radius = WHOLE_MARGIN * fw_max(box.max.x - box.min.x, box.max.y - box.min.y) / 2;
    return (fw_camera){fw_mat3_identity(), fw_scale(fw_add(box.min, box.max), 0.5), isnormal(radius) ? radius : 1,
                       INFINITY};
}

static bool prepare_figure(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, sheet *self) {
    const fw_face_frame *face = self->options->face;
    self->camera = face ? frame_face(face) : frame_whole(mesh, self->options);
    size_t enough = fw_max_size(LEAST_TRIANGLES, self->size * self->size / PIXELS_PER_TRIANGLE);
    if (!fw_excerpt_mesh(ctx, arena, mesh, self->camera.centre, face ? FACE_REACH * self->camera.radius : INFINITY,
                         enough, &self->part) ||
        !fw_figure_of(ctx, arena, self->part.mesh, &self->neutral) ||
        !fw_read_colors(ctx, arena, mesh, self->part.sources, self->neutral.triangle_count, &self->neutral.paint))
        return false;

    self->first_in_place = fw_first_equal_points(ctx, arena, self->neutral.positions, self->neutral.vertex_count);
    self->members = FW_NEW(ctx, arena, uint32_t, self->neutral.vertex_count);
    for (size_t v = 0; self->members && v < mesh->vertex_count; v++)
        if (self->part.vertex_of[v] != FW_NONE)
            self->members[self->part.vertex_of[v]]++;
    return self->first_in_place && self->members;
}

static bool lay_out(fw_context *ctx, fw_arena *arena, sheet *self) {
    size_t count = self->options->shape_count + 1;
    size_t lines = 1;
    self->zoom = fw_divide_up(self->size, PIXELS_PER_ZOOM);
    for (size_t tile = 0; tile < count; tile++)
        lines = fw_max_size(lines, fw_count_label_lines(label_of(self->options, tile), self->size, self->zoom));
    self->label_height = fw_label_height(fw_min_size(lines, MAX_LABEL_LINES), self->zoom);
    self->columns = (size_t)ceil(sqrt((double)count));

    size_t width = self->columns * (self->size + GUTTER) - GUTTER;
    size_t height = fw_divide_up(count, self->columns) * (self->size + self->label_height);
    self->canvas = (fw_canvas){FW_NEW_UNSET(ctx, arena, uint8_t, 3 * width * height), width, height, 3 * width};
    if (self->canvas.pixels)
        memset(self->canvas.pixels, PAPER, 3 * width * height);
    return self->canvas.pixels != NULL;
}

static bool pose(fw_context *ctx, fw_arena *arena, const sheet *self, const fw_shape *shape, fw_figure *figure) {
    fw_vec3 *positions = FW_NEW_UNSET(ctx, arena, fw_vec3, figure->vertex_count);
    fw_vec3 *normals = FW_NEW_UNSET(ctx, arena, fw_vec3, figure->vertex_count);
    if (!positions || !normals)
        return false;
    memcpy(positions, figure->positions, figure->vertex_count * sizeof *positions);
    for (size_t i = 0; i < shape->count; i++) {
        uint32_t v = self->part.vertex_of[shape->vertices[i]];
        if (v != FW_NONE)
            positions[v] = fw_add_scaled(positions[v], shape->deltas[i], 1.0 / self->members[v]);
    }
    figure->positions = positions;
    figure->normals = normals;
    fw_shading_normals(figure, self->first_in_place, normals);
    return true;
}

static bool draw_tile(fw_context *ctx, void *argument, size_t tile) {
    FW_SCOPED_ARENA(scratch);
    const sheet *self = argument;
    fw_figure figure = self->neutral;
    fw_raster *raster = fw_raster_create(ctx, &scratch, FW_SUPERSAMPLING * self->size);
    float *picture = FW_NEW_UNSET(ctx, &scratch, float, 3 * self->size * self->size);
    if (!raster || !picture || (tile > 0 && !pose(ctx, &scratch, self, &self->options->shapes[tile - 1], &figure)) ||
        !fw_photograph(ctx, &figure, &self->camera, raster, picture))
        return false;

    size_t stride = self->canvas.stride;
    uint8_t *row = self->canvas.pixels + tile / self->columns * (self->size + self->label_height) * stride +
                   3 * (tile % self->columns) * (self->size + GUTTER);
    for (size_t y = 0; y < self->size; y++, row += stride)
        for (size_t i = 0; i < 3 * self->size; i++)
            row[i] = (uint8_t)(255 * fw_clamp(*picture++, 0, 1));
    fw_draw_label(&(fw_canvas){row, self->size, self->label_height, stride}, label_of(self->options, tile), self->zoom);
    return true;
}

static size_t size_of(const fw_preview_options *options) {
    return options->size ? options->size : FW_DEFAULT_PREVIEW_SIZE;
}

bool fw_check_preview(fw_context *ctx, const fw_mesh *mesh, const fw_preview_options *options) {
    size_t size = size_of(options), shape_count = options->shape_count;
    if (size < FW_MIN_PREVIEW_SIZE || size > FW_MAX_PREVIEW_SIZE)
        return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "size must be from %d to %d pixels, not %zu", FW_MIN_PREVIEW_SIZE,
                       FW_MAX_PREVIEW_SIZE, size);
    size_t most = fw_min_size(FW_MAX_PREVIEW_SHAPES, FW_MAX_PREVIEW_PIXELS / (size * size) - 1);
    if (shape_count > most)
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED, "a preview of size %zu holds %zu shapes, not %zu; choose fewer",
                       size, most, shape_count);
    return mesh->face_count > 0 || fw_fail(ctx, FW_ERROR_UNSOLVABLE, "mesh has only points, and no faces to draw");
}

bool fw_preview(fw_context *ctx, const fw_mesh *mesh, const fw_preview_options *options, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    sheet self = {.options = options, .size = size_of(options)};
    return fw_check_preview(ctx, mesh, options) && lay_out(ctx, &scratch, &self) &&
           prepare_figure(ctx, &scratch, mesh, &self) &&
           fw_run_tasks(ctx, options->shape_count + 1, draw_tile, &self) &&
           fw_write_png(ctx, self.canvas.pixels, self.canvas.width, self.canvas.height, false, out);
}
