/* The surgery on a plate with a groove for a mouth. It is in eye spans, facing +z. */
#include "formats/surgery.h"

#include "formats/mesh_file.h"
#include "rig/sealed_lids.h"
#include "support.h"
#include "surgery/inside.h"

#define LIP_HEIGHT (-0.76)
#define STEP 0.05

enum {
    SIDE = 41
};

static fw_mesh *make_plate(fw_context *ctx, fw_arena *arena) {
    fw_mesh *mesh = grid_mesh(ctx, arena, SIDE);
    for (fw_vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++) {
        *p = fw_vec(STEP * p->x - 1, STEP * p->y - 1.5, 0);
        p->y += 0.05 * p->x; /* so that no row follows the lips */
        p->z = -0.4 * p->x * p->x - 0.06 * exp(-fabs(p->y - LIP_HEIGHT) / 0.05) * (fabs(p->x) < 0.33);
    }
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return mesh;
}

/* Where each landmark is, but for those of the jaw and the nose, which do not matter here. */
static fw_vec3 place_of(size_t number) {
    if (number >= FW_OUTER_LIP_POINTS) {
        bool is_outer = number < FW_INNER_LIP_POINTS;
        double turn =
            is_outer ? (double)(number - FW_OUTER_LIP_POINTS) / 12 : (double)(number - FW_INNER_LIP_POINTS) / 8;
        return fw_vec(-0.27 * cos(2 * M_PI * turn), LIP_HEIGHT + (is_outer ? 0.1 : 0.005) * sin(2 * M_PI * turn), 0);
    }
    if (number < FW_EYE_POINTS)
        return fw_vec(0, number >= FW_BROW_POINTS && number < FW_NOSE_POINTS ? 0.25 : -0.4, 0);
    double angle = M_PI / 3 * (double)(number - FW_EYE_POINTS);
    return fw_vec(fw_eye_x((number - FW_EYE_POINTS) / FW_POINTS_PER_EYE) - 0.15 * cos(angle), 0.06 * sin(angle), 0);
}

static fw_landmarks mark_plate(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_landmarks marks = {.frame = {{{0}}, fw_vec(1, 0, 0), fw_vec(0, 1, 0), fw_vec(0, 0, 1), 1}};
    const fw_bvh *bvh =
        fw_bvh_build(ctx, arena, mesh->positions, fw_mesh_triangles(ctx, arena, mesh), fw_mesh_triangle_count(mesh));
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        fw_vec3 place = place_of(i);
        place.z = fw_look_at(&(fw_front_view){.frame = &marks.frame, .bvh = bvh}, place.x, place.y).z;
        fw_match match = fw_bvh_closest(bvh, place);
        marks.points[i] =
            (fw_landmark){fw_anchored_location(mesh->positions, match.anchor), match.triangle, {1, 0, 0}, 0.02};
    }
    return marks;
}

static const fw_mesh *as_file(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_format format) {
    FW_SCOPED_BUFFER(out, ctx);
    fw_shape lift = {"lift", 1, (uint32_t[]){15 * SIDE + SIDE / 2}, &(fw_vec3){{0, 0, 1}}};
    fw_write_options options = {.format = format, .shapes = &lift, .unit = FW_UNIT_M};
    options.shape_count = fw_format_info_of(format)->holds_shapes;
    EXPECT_OK(fw_write_mesh(ctx, mesh, &options, &out));
    fw_bytes bytes = {.size = out.size};
    bytes.data = fw_buffer_keep(ctx, &out, arena);
    const fw_mesh *read = fw_read_mesh(ctx, arena, bytes);
    EXPECT_OK(read);
    return read;
}

static double area_of(const fw_mesh *mesh, size_t face_count) {
    double area = 0;
    for (size_t f = 0; f < face_count; f++)
        area += fw_mesh_face_normal(mesh, mesh->positions, f).z / 2;
    return area;
}

static bool operate_once(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, uint32_t *places) {
    FW_SCOPED_ARENA(scratch);
    return fw_operate(ctx, &scratch, mesh, surgery, places);
}

static const fw_format FORMATS[] = {FW_FORMAT_JSON, FW_FORMAT_OBJ, FW_FORMAT_GLB, FW_FORMAT_FBX, FW_FORMAT_PLY};

TEST_EACH(each_format_puts_the_vertices_where_they_were_planned, FW_LENGTH(FORMATS)) {
    const fw_mesh *mesh = as_file(ctx, arena, make_plate(ctx, arena), FORMATS[row]);
    fw_landmarks marks = mark_plate(ctx, arena, mesh);
    fw_mouth_plan plan;
    EXPECT_OK(fw_plan_mouth(ctx, arena, mesh, &marks, &plan));
    EXPECT_MSG(plan.verdict == FW_MOUTH_OPENED, "%s", plan.reason);

    const fw_surgery *surgery = &plan.surgery;
    uint32_t *places = FW_NEW(ctx, arena, uint32_t, mesh->vertex_count + surgery->vertex_count);
    const fw_mesh *after = fw_operate(ctx, arena, mesh, surgery, places);
    EXPECT_OK(after);
    EXPECT(after->vertex_count == mesh->vertex_count + surgery->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        EXPECT_NEAR_VEC(after->positions[places[v]], mesh->positions[v], 0);
    for (size_t i = 0; i < surgery->vertex_count; i++)
        EXPECT_NEAR_VEC(after->positions[places[mesh->vertex_count + i]], surgery->vertices[i].position, 1e-6);

    /* Seen from the front, the pieces cover what their faces did. */
    size_t skin_faces = 0;
    while (after->corners[after->face_starts[skin_faces]] < places[mesh->vertex_count + surgery->parts->first_vertex])
        skin_faces++;
    EXPECT_NEAR(area_of(after, skin_faces), area_of(mesh, mesh->face_count), 1e-6);
    EXPECT_SURVIVES_NO_MEMORY(operate_once(ctx, mesh, surgery, places));
}

static bool open_and_move(fw_context *ctx, const fw_mesh *mesh, const fw_landmarks *marks) {
    FW_SCOPED_ARENA(scratch);
    fw_mouth_plan plan;
    fw_inside inside;
    if (!fw_plan_mouth(ctx, &scratch, mesh, marks, &plan))
        return false;
    size_t count = mesh->vertex_count + plan.surgery.vertex_count;
    uint32_t *places = FW_NEW(ctx, &scratch, uint32_t, count), pierced = 0;
    fw_vec3 *deltas = FW_NEW(ctx, &scratch, fw_vec3, count);
    const fw_mesh *after = places && deltas ? fw_operate(ctx, &scratch, mesh, &plan.surgery, places) : NULL;
    for (size_t v = 0; after && v < count; v++)
        deltas[v].z = 0.01;
    return after && fw_rig_inside(ctx, &scratch, &plan, after, places, mesh->vertex_count, &inside) &&
           fw_move_inside(ctx, &inside, "jawForward", deltas, &pierced) &&
           fw_find_sealed_lids(ctx, &scratch, after, marks);
}

TEST(any_allocation_may_fail) {
    const fw_mesh *mesh = make_plate(ctx, arena);
    fw_landmarks marks = mark_plate(ctx, arena, mesh);
    EXPECT_SURVIVES_NO_MEMORY(open_and_move(ctx, mesh, &marks));
}
