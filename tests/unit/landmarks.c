#include "landmarks/landmarks.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "fixtures.h"
#include "rig/template.h"

typedef struct head {
    fw_mesh *mesh;
    uint32_t vertices[FW_LANDMARK_COUNT]; /* the true landmarks; FW_NONE for one that the generator does not know */
    const fw_shape *jaw_open;             /* may be NULL */
} head;

static head template_head(fw_context *ctx, fw_arena *arena) {
    fw_template template;
    EXPECT_OK(fw_template_load(ctx, arena, &template));
    head self = {FW_NEW(ctx, arena, fw_mesh, 1), .jaw_open = fw_mesh_find_shape(ctx, template.mesh, "jawOpen")};
    *self.mesh = *template.mesh;
    self.mesh->positions = FW_NEW(ctx, arena, fw_vec3, self.mesh->vertex_count);
    memcpy(self.mesh->positions, template.mesh->positions, self.mesh->vertex_count * sizeof(fw_vec3));
    memcpy(self.vertices, template.landmarks, sizeof self.vertices);
    return self;
}

static head character(fw_context *ctx, fw_arena *arena, const char *name) {
    char file[100];
    snprintf(file, sizeof file, "%s.glb", name);
    head self = {fixture_mesh(ctx, arena, file), .jaw_open = NULL};
    self.jaw_open = self.mesh->shape_count ? fw_mesh_find_shape(ctx, self.mesh, "jaw_open") : NULL;
    memset(self.vertices, 0xff, sizeof self.vertices);
    snprintf(file, sizeof file, "%s.txt", name);
    for (fw_bytes rest = read_fixture(ctx, arena, file); rest.size > 0;) {
        fw_bytes line = fw_next_line(&rest);
        uint32_t number = fw_landmark_number(fw_next_word(&line));
        if (number != FW_NONE)
            self.vertices[number] = (uint32_t)strtoul(line.data, NULL, 10);
    }
    return self;
}

static fw_vec3 true_position(const head *self, size_t point) {
    return self->mesh->positions[self->vertices[point]];
}

static double true_span(const head *self) {
    return fw_distance(true_position(self, FW_RIGHT_EYE_CORNER), true_position(self, FW_LEFT_EYE_CORNER));
}

static fw_landmarks find(fw_context *ctx, const fw_mesh *mesh, const fw_given_landmarks *given) {
    fw_landmarks found;
    EXPECT_OK(fw_find_landmarks(ctx, mesh, given, &found));
    for (const fw_landmark *point = found.points; point < found.points + FW_LANDMARK_COUNT; point++) {
        fw_anchor anchor;
        fw_mesh_triangle(mesh, point->triangle, anchor.vertices);
        memcpy(anchor.weights, point->barycentric, sizeof anchor.weights);
        EXPECT_NEAR_VEC(fw_anchor_sample(&anchor, mesh->positions), point->location.position, 1e-9 * found.frame.span);
    }
    return found;
}

/* The mean miss of each feature is within its bound, in eye spans. */
static void expect_near_truth(const head *self, const fw_landmarks *found, double slack) {
    static const struct {
        size_t first, end;
        double bound;
    } FEATURES[] = {{8, 9, 0.1}, {17, 27, 0.1}, {27, 36, 0.06}, {36, 48, 0.02}, {48, 68, 0.035}};
    for (size_t f = 0; f < FW_LENGTH(FEATURES); f++) {
        double sum = 0;
        double count = 0;
        for (size_t i = FEATURES[f].first; i < FEATURES[f].end; i++) {
            if (self->vertices[i] == FW_NONE)
                continue;
            sum += fw_distance(found->points[i].location.position, true_position(self, i)) / true_span(self);
            count++;
        }
        EXPECT_MSG(sum / count < slack * FEATURES[f].bound, "%s and on miss by %.3f",
                   fw_landmark_name(FEATURES[f].first), sum / count);
    }
}

/* The lower lip goes with the jaw, and the upper does not. */
static void expect_own_lips(fw_context *ctx, fw_arena *arena, const head *self, const fw_landmarks *found) {
    fw_vec3 *deltas = FW_NEW(ctx, arena, fw_vec3, self->mesh->vertex_count);
    fw_shape_add_to(self->jaw_open, deltas);
    double chin = fw_length(deltas[self->vertices[FW_CHIN]]);
    for (size_t i = FW_UPPER_LIP - 1; i < FW_LANDMARK_COUNT; i++) {
        double drop = fw_length(fw_anchor_sample(&found->points[i].location.anchor, deltas));
        EXPECT_MSG(i == 64 || (drop > chin / 2) == (i > 64), "%s is on the other lip", fw_landmark_name(i));
    }
}

TEST(names_say_their_side_and_lead_back_to_their_numbers) {
    head self = template_head(ctx, arena);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        const char *name = fw_landmark_name(i);
        fw_vec3 place = true_position(&self, i);
        EXPECT(fw_landmark_number(fw_bytes_of(name)) == i);
        EXPECT((strstr(name, "_left") != NULL) == (place.x > 0) && (strstr(name, "_right") != NULL) == (place.x < 0));
        EXPECT_NEAR_VEC(true_position(&self, fw_mirrored_landmark(i)), fw_vec(-place.x, place.y, place.z), 1e-9);
    }
    EXPECT(fw_landmark_number(fw_bytes_of("Nose_Tip")) == 30 && fw_landmark_number(fw_bytes_of("nose")) == FW_NONE);
}

TEST(the_template_gets_its_own_points_and_frame) {
    head self = template_head(ctx, arena);
    fw_landmarks found = find(ctx, self.mesh, NULL);
    expect_near_truth(&self, &found, 1);
    expect_own_lips(ctx, arena, &self, &found);
    EXPECT_NEAR_VEC(found.frame.left, fw_vec(1, 0, 0), 1e-3);
    EXPECT_NEAR_VEC(found.frame.forward, fw_vec(0, 0, 1), 0.15);
    EXPECT_NEAR(found.frame.span / true_span(&self), 1, 0.03);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        fw_vec3 twin = found.points[fw_mirrored_landmark(i)].location.position;
        EXPECT_NEAR_VEC(found.points[i].location.position, fw_vec(-twin.x, twin.y, twin.z), 0.005 * found.frame.span);
    }
    fw_warn_of_doubts(ctx, &found, "mesh");
    EXPECT(ctx->warning_count == 0);
}

static const char *const CHARACTERS[] = {"character", "other_character", "closed_eyes"};

/* They wear glasses, hair, lashes and a beard. */
TEST_EACH(a_dressed_body_gets_the_same_points_on_its_skin_in_any_pose, FW_LENGTH(CHARACTERS)) {
    head self = character(ctx, arena, CHARACTERS[row]);
    fw_landmarks upright = find(ctx, self.mesh, NULL);
    expect_near_truth(&self, &upright, row == 2 ? 4 : 2);
    if (self.jaw_open)
        expect_own_lips(ctx, arena, &self, &upright);

    pose_at_random(self.mesh);
    fw_landmarks posed = find(ctx, self.mesh, NULL);
    bool *is_skin = FW_NEW(ctx, arena, bool, self.mesh->vertex_count);
    EXPECT_OK(fw_mesh_mark_group(ctx, self.mesh, "skin", is_skin));
    double sum = 0;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        EXPECT_MSG(is_skin[posed.points[i].location.anchor.vertices[0]], "%s is off the skin", fw_landmark_name(i));
        sum += fw_distance(posed.points[i].location.position,
                           fw_anchor_sample(&upright.points[i].location.anchor, self.mesh->positions));
    }
    EXPECT_NEAR(sum / FW_LANDMARK_COUNT / true_span(&self), 0, 0.015);
}

TEST(a_fine_mesh_is_coarsened_and_keeps_its_lips_apart) {
    head self = template_head(ctx, arena);
    size_t coarse_count = self.mesh->vertex_count;
    fw_vec3 *rest = self.mesh->positions;
    fw_mesh open = *self.mesh;
    open.positions = memcpy(FW_NEW(ctx, arena, fw_vec3, coarse_count), rest, coarse_count * sizeof *rest);
    fw_shape_add_to(self.jaw_open, open.positions);
    fw_vec3 *deltas = subdivide(ctx, arena, subdivide(ctx, arena, &open))->positions;
    self.mesh = subdivide(ctx, arena, subdivide(ctx, arena, self.mesh));
    EXPECT(self.mesh->face_count > 160000);

    for (size_t v = 0; v < self.mesh->vertex_count; v++)
        deltas[v] = fw_sub(deltas[v], self.mesh->positions[v]);
    fw_shape jaw_open;
    EXPECT_OK(fw_shape_from_deltas(ctx, arena, "", deltas, self.mesh->vertex_count, &jaw_open));
    self.jaw_open = &jaw_open;
    fw_landmarks found = find(ctx, self.mesh, NULL);
    expect_near_truth(&self, &found, 1.5);
    expect_own_lips(ctx, arena, &self, &found);
}

/* Eyes three times as tall, in a flat face whose lower half is short. */
static head anime_head(fw_context *ctx, fw_arena *arena) {
    head self = template_head(ctx, arena);
    double span = true_span(&self);
    fw_vec3 eye = fw_scale(fw_add(true_position(&self, 43), true_position(&self, 46)), 0.5);
    for (fw_vec3 *p = self.mesh->positions; p < self.mesh->positions + self.mesh->vertex_count; p++) {
        fw_vec3 offset = fw_scale(fw_sub(*p, eye), 1 / span);
        p->y = eye.y + span * (0.6 * offset.y + 0.16 * tanh(offset.y / 0.07));
        p->z = eye.z + span * (offset.z > 0 ? 0.35 * offset.z : offset.z);
    }
    return self;
}

TEST(a_cartoon_gets_its_lids_and_lips_from_its_openings) {
    head self = anime_head(ctx, arena);
    fw_landmarks found = find(ctx, self.mesh, NULL);
    expect_near_truth(&self, &found, 2);
    expect_own_lips(ctx, arena, &self, &found);
}

static void give(const head *self, size_t point, size_t true_point, fw_given_landmarks *given) {
    given->is_given[point] = true;
    given->locations[point] = fw_anchored_location(self->mesh->positions, fw_vertex_anchor(self->vertices[true_point]));
}

TEST(a_given_point_is_kept_and_takes_its_neighbours_and_its_twin_along) {
    head self = template_head(ctx, arena);
    fw_landmarks free = find(ctx, self.mesh, NULL);
    fw_given_landmarks given = {0};
    give(&self, 19, 19, &given);
    fw_landmarks guided = find(ctx, self.mesh, &given);

    EXPECT(fw_equal(guided.points[19].location.position, true_position(&self, 19)) && guided.points[19].doubt == 0);
    EXPECT_NEAR_VEC(guided.points[24].location.position, true_position(&self, 24), 0.005 * true_span(&self));
    EXPECT(fw_distance(guided.points[20].location.position, true_position(&self, 20)) <
           0.8 * fw_distance(free.points[20].location.position, true_position(&self, 20)));
    EXPECT_NEAR_VEC(guided.points[FW_CHIN].location.position, free.points[FW_CHIN].location.position,
                    0.01 * true_span(&self));

    given.locations[19] = (fw_location){.position = fw_scale(true_position(&self, 19), 100)};
    EXPECT_ERROR(fw_find_landmarks(ctx, self.mesh, &given, &guided), FW_ERROR_OUT_OF_RANGE, "brow_middle_right");
}

/* A smooth dome of radius 20, with its vertices at whole x and y from 0 to 30. */
static fw_mesh *dome(fw_context *ctx, fw_arena *arena) {
    fw_mesh *mesh = grid_mesh(ctx, arena, 31);
    for (fw_vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        p->z = -(pow(p->x - 15, 2) + pow(p->y - 15, 2)) / 40;
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    return mesh;
}

TEST(four_clicks_make_a_face_of_a_dome) {
    static const size_t CLICKS[][3] = {{36, 9, 19}, {45, 21, 19}, {48, 12, 11}, {54, 18, 11}};
    const fw_mesh *mesh = dome(ctx, arena);
    fw_given_landmarks given = {0};
    for (size_t i = 0; i < FW_LENGTH(CLICKS); i++) {
        given.is_given[CLICKS[i][0]] = true;
        given.locations[CLICKS[i][0]].position = mesh->positions[31 * CLICKS[i][2] + CLICKS[i][1]];
    }
    fw_landmarks found = find(ctx, mesh, &given);
    static const size_t DOWNWARD[] = {19, 37,           41,           FW_NOSE_TIP, FW_NOSE_BASE,
                                      51, FW_UPPER_LIP, FW_LOWER_LIP, 57,          FW_CHIN};
    for (size_t i = 1; i < FW_LENGTH(DOWNWARD); i++)
        EXPECT_MSG(found.points[DOWNWARD[i]].location.position.y < found.points[DOWNWARD[i - 1]].location.position.y,
                   "%s is too high", fw_landmark_name(DOWNWARD[i]));
    EXPECT_NEAR(found.points[FW_UPPER_LIP].location.position.x, 15, 0.05);
    EXPECT_NEAR(found.points[FW_UPPER_LIP].location.position.y, 11, 0.5);
    EXPECT_NEAR(found.frame.span, 12, 1e-9);

    fw_warn_of_doubts(ctx, &found, "source");
    EXPECT(ctx->warning_count == 1 && strstr(ctx->warnings[0].detail, "nose_tip"));
}

TEST(a_blink_shows_where_a_blank_face_is_but_all_is_doubted) {
    fw_mesh *mesh = dome(ctx, arena);
    uint32_t lids[] = {31 * 19 + 10, 31 * 19 + 11, 31 * 19 + 12, 31 * 19 + 18, 31 * 19 + 19, 31 * 19 + 20};
    fw_vec3 deltas[FW_LENGTH(lids)];
    for (size_t i = 0; i < FW_LENGTH(lids); i++)
        deltas[i] = fw_vec(0, -1, 0);
    mesh->shapes = &(fw_shape){"Fcl_EYE_Close", FW_LENGTH(lids), lids, deltas};
    mesh->shape_count = 1;

    fw_landmarks found = find(ctx, mesh, NULL);
    EXPECT_NEAR_VEC(found.frame.left, fw_vec(1, 0, 0), 0.01);
    EXPECT_NEAR_VEC(found.frame.origin, mesh->positions[31 * 19 + 15], 1.5);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        EXPECT(found.points[i].doubt > FW_DOUBTFUL);
}

TEST(a_body_without_its_head_has_no_face) {
    head self = character(ctx, arena, "character");
    double neck = true_position(&self, FW_CHIN).y - 0.3 * true_span(&self);
    for (fw_vec3 *p = self.mesh->positions; p < self.mesh->positions + self.mesh->vertex_count; p++)
        *p = p->y > neck ? fw_vec(0, neck, 0) : *p;
    fw_landmarks found;
    EXPECT_ERROR(fw_find_landmarks(ctx, self.mesh, NULL, &found), FW_ERROR_NO_FACE, "on the mesh; give landmarks");
}

static const char *const SCRAPS[] = {
    "v 0 0 0\nv 1 0 0\n",
    "v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n",
    "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n",
    "v -1e30 0 0\nv 1e30 0 1e30\nv 0 1e-300 0\nf 1 2 3\n",
    "v 0 0 0\nv 1e-200 0 0\nv 0 1e-200 0\nf 1 2 3\n",
};

TEST_EACH(scraps_have_no_face, FW_LENGTH(SCRAPS)) {
    fw_landmarks found;
    EXPECT_ERROR(fw_find_landmarks(ctx, mesh_from_obj(ctx, arena, SCRAPS[row]), NULL, &found), FW_ERROR_NO_FACE,
                 "no face");
}

TEST_EACH(points_given_at_random_get_an_answer_or_a_reason, 4) {
    head self = template_head(ctx, arena);
    fw_given_landmarks given = {0};
    for (size_t i = 0; i < (size_t)2 << row; i++)
        give(&self, random_bits() % FW_LANDMARK_COUNT, row == 2 ? 30 : random_bits() % FW_LANDMARK_COUNT, &given);
    fw_landmarks found;
    if (fw_find_landmarks(ctx, self.mesh, &given, &found))
        for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
            EXPECT(fw_box_distance2(&self.mesh->bounds, found.points[i].location.position) < 1e-12);
    else
        EXPECT_MSG(strstr(ctx->error.detail, "landmark"), "%s", ctx->error.detail);
}

/* Every seventh, since a whole run takes too long to repeat for each. */
TEST(lack_of_memory_is_reported) {
    const fw_mesh *mesh = fixture_mesh(ctx, arena, "api/examples/meshes/other_head.obj");
    fw_landmarks found;
    for (long nth = 1;; nth += 7) {
        ctx->budget->failure_countdown = nth;
        bool is_found = fw_find_landmarks(ctx, mesh, NULL, &found);
        if (atomic_exchange(&ctx->budget->failure_countdown, 0) > 0) {
            EXPECT_OK(is_found && nth > 1);
            break;
        }
        EXPECT_MSG(!is_found && ctx->error.code == FW_ERROR_OUT_OF_MEMORY, "allocation %ld failed unnoticed", nth);
    }
}
