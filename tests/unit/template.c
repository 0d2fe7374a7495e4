#include "rig/template.h"

#include <stdio.h>

#include "rig/template_visemes.h"
#include "support.h"

static const char *const UNPAIRED[] = {
    "browInnerUp", "cheekPuff",      "jawForward",     "jawOpen",         "mouthClose",      "mouthFunnel",
    "mouthPucker", "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper", "tongueOut",
};
static const char *const PAIRED[] = {
    "browDown",   "browOuterUp",    "cheekSquint", "eyeBlink",  "eyeLookDown",  "eyeLookIn",    "eyeLookOut",
    "eyeLookUp",  "eyeSquint",      "eyeWide",     "jaw",       "mouth",        "mouthDimple",  "mouthFrown",
    "mouthPress", "mouthLowerDown", "mouthSmile",  "noseSneer", "mouthStretch", "mouthUpperUp",
};

static fw_template load(fw_context *ctx, fw_arena *arena) {
    fw_template head;
    EXPECT_OK(fw_template_load(ctx, arena, &head));
    return head;
}

static const fw_shape *find(fw_context *ctx, const fw_mesh *mesh, const char *stem, const char *side) {
    char name[32];
    snprintf(name, sizeof name, "%s%s", stem, side);
    const fw_shape *shape = fw_mesh_find_shape(ctx, mesh, name);
    EXPECT_OK(shape);
    return shape;
}

TEST(has_apples_shapes) {
    const fw_mesh *mesh = load(ctx, arena).mesh;
    EXPECT(mesh->shape_count == 52 && FW_LENGTH(UNPAIRED) + 2 * FW_LENGTH(PAIRED) == 52);
    for (size_t i = 0; i < FW_LENGTH(UNPAIRED); i++)
        EXPECT(find(ctx, mesh, UNPAIRED[i], "")->count > 100);
    for (size_t i = 0; i < FW_LENGTH(PAIRED); i++) {
        size_t count = find(ctx, mesh, PAIRED[i], "Left")->count;
        EXPECT(count > 100 && find(ctx, mesh, PAIRED[i], "Right")->count == count);
    }
}

TEST(is_a_valid_mesh) {
    const fw_mesh *mesh = load(ctx, arena).mesh;
    for (size_t c = 0; c < mesh->corner_count; c++)
        EXPECT(mesh->corners[c] < mesh->vertex_count);
    for (size_t f = 0; f < mesh->face_count; f++)
        EXPECT(fw_length(fw_mesh_face_normal(mesh, mesh->positions, f)) > 0);
    for (const fw_shape *shape = mesh->shapes; shape < mesh->shapes + mesh->shape_count; shape++)
        for (size_t i = 0; i < shape->count; i++)
            EXPECT(shape->vertices[i] < (i + 1 < shape->count ? shape->vertices[i + 1] : mesh->vertex_count));
}

TEST(its_groups_hold_every_vertex) {
    static const char *const GROUPS[] = {"skin",        "mouth_lining", "eye_sockets", "eye_left",   "eye_right",
                                         "teeth_upper", "teeth_lower",  "gums_upper",  "gums_lower", "tongue"};
    const fw_mesh *mesh = load(ctx, arena).mesh;
    bool *is_member = FW_NEW(ctx, arena, bool, mesh->vertex_count);
    for (size_t i = 0; i < FW_LENGTH(GROUPS); i++)
        EXPECT_OK(fw_mesh_mark_group(ctx, mesh, GROUPS[i], is_member));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        EXPECT(is_member[v]);
}

TEST(is_in_metres_and_faces_forward) {
    fw_template head = load(ctx, arena);
    fw_vec3 *points = head.mesh->positions, right = points[head.landmarks[36]], left = points[head.landmarks[45]];
    EXPECT_NEAR(left.x - right.x, 0.09, 0.003);
    EXPECT(left.x == -right.x && head.mesh->bounds.min.x == -head.mesh->bounds.max.x);
    EXPECT_NEAR(points[head.landmarks[30]].z, head.mesh->bounds.max.z, 0.001);

    const fw_vec3 *upper_lip = &points[head.landmarks[62]], *lower_lip = &points[head.landmarks[66]];
    fw_shape_add_to(find(ctx, head.mesh, "jawOpen", ""), points);
    EXPECT_NEAR(upper_lip->y - lower_lip->y, 0.03, 0.005);
    fw_shape_add_to(find(ctx, head.mesh, "mouthClose", ""), points);
    EXPECT_NEAR_VEC(*upper_lip, *lower_lip, 0.001);
}

TEST(loads_whatever_the_limit_on_vertices) {
    ctx->limits.vertices = 10;
    fw_template head;
    EXPECT_SURVIVES_NO_MEMORY(fw_template_load(ctx, arena, &head));
}

TEST(visemes_mix_apples_shapes) {
    static const char *const SOUNDS[FW_VISEME_COUNT] = {"sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS",
                                                        "nn",  "RR", "aa", "E",  "I",  "O",  "U"};
    const fw_mesh *mesh = load(ctx, arena).mesh;
    for (size_t i = 0; i < FW_VISEME_COUNT; i++) {
        const fw_viseme *viseme = &FW_VISEMES[i];
        EXPECT(strncmp(viseme->name, "viseme_", 7) == 0 && strcmp(viseme->name + 7, SOUNDS[i]) == 0);
        EXPECT(!viseme->parts[0].shape == (i == 0) && !viseme->parts[FW_VISEME_MAX_PARTS].shape);
        for (const fw_viseme_part *part = viseme->parts; part->shape; part++)
            EXPECT(find(ctx, mesh, part->shape, "") && part->weight > 0 && part->weight <= 1);
    }
}
