#include "mesh/shape_names.h"

#include "support.h"

static const struct {
    const char *name, *standard;
    fw_shape_half half;
} SPELLINGS[] = {
    {"JawOpen", "jawOpen", FW_WHOLE_SHAPE},
    {"eyeBlink_L", "eyeBlinkLeft", FW_WHOLE_SHAPE},
    {"Mouth_Smile.R", "mouthSmileRight", FW_WHOLE_SHAPE},
    {"mouth_L", "mouthLeft", FW_WHOLE_SHAPE},
    {"AK_25_JawOpen", "jawOpen", FW_WHOLE_SHAPE},
    {"hero:blendShape1.AK_40_MouthRollLower", "mouthRollLower", FW_WHOLE_SHAPE},
    {"a_prefix_that_is_longer_than_any_standard_name_could_be.tongueOut", "tongueOut", FW_WHOLE_SHAPE},
    {"cheekPuff_L", "cheekPuff", FW_LEFT_HALF},
    {"browInnerUpRight", "browInnerUp", FW_RIGHT_HALF},
    {"viseme_KK", "viseme_kk", FW_WHOLE_SHAPE},
    {"AA_VI_11_E", "viseme_E", FW_WHOLE_SHAPE},
    {"blendShape9.vrc_v_oh", "viseme_O", FW_WHOLE_SHAPE},
    {"vrc.v_ou", "viseme_U", FW_WHOLE_SHAPE},
    {"jawOpen.original", NULL, FW_WHOLE_SHAPE},
    {"underjawOpen", NULL, FW_WHOLE_SHAPE},
    {"mouthSmile", NULL, FW_WHOLE_SHAPE},
    {"Fcl_MTH_E", NULL, FW_WHOLE_SHAPE},
    {"E", NULL, FW_WHOLE_SHAPE},
    {"_L", NULL, FW_WHOLE_SHAPE},
    {"", NULL, FW_WHOLE_SHAPE},
};

TEST_EACH(knows_a_spelling, FW_LENGTH(SPELLINGS)) {
    fw_standard_shape found = fw_standard_shape_of(SPELLINGS[row].name);
    EXPECT((found.index == FW_NONE) == !SPELLINGS[row].standard);
    EXPECT(found.index == FW_NONE || (strcmp(FW_STANDARD_SHAPE_NAMES[found.index], SPELLINGS[row].standard) == 0 &&
                                      found.half == SPELLINGS[row].half));
}

TEST(knows_each_standard_name_as_itself) {
    for (uint32_t i = 0; i < FW_STANDARD_SHAPE_COUNT; i++) {
        fw_standard_shape found = fw_standard_shape_of(FW_STANDARD_SHAPE_NAMES[i]);
        EXPECT(found.index == i && found.half == FW_WHOLE_SHAPE && found.distance == 0);
    }
}

TEST(gives_each_name_its_likeliest_shapes) {
    const char *const names[] = {"JawOpen", "CheekPuff",  "browInnerUp", "tongueOut", "Grin_L",
                                 "a",       "l\u00e8vre", "x.001",       "jawLeft"};
    const struct {
        const char *shape;
        uint32_t name;
    } expected[] = {
        {"SR_21_Jaw_Open", FW_NONE},
        {"AK_25_JawOpen", 0},
        {"cheekPuff_L", 1},
        {"cheekPuff_R", 1},
        {"browInnerUp_L", FW_NONE},
        {"BrowInnerUp", 2},
        {"tongueOut", 3},
        {"teeth.tongueOut", 3},
        {"tongueOut.original", FW_NONE},
        {"blendShape2.grinLeft", 4},
        {"A", FW_NONE},
        {"a", 5},
        {"le\u0300vre", 6},
        {"y.001", FW_NONE},
        {"AK_24_JawLeft", 8},
        {"SR_20_Jaw_Left", FW_NONE},
        {"blendShape2.AK_24_JawLeft", 8},
    };
    const char *shapes[FW_LENGTH(expected)];
    for (size_t s = 0; s < FW_LENGTH(shapes); s++)
        shapes[s] = expected[s].shape;
    const uint32_t *found = NULL;
    EXPECT_SURVIVES_NO_MEMORY(
        (found = fw_match_shape_names(ctx, arena, shapes, FW_LENGTH(shapes), names, FW_LENGTH(names))));
    for (size_t s = 0; s < FW_LENGTH(shapes); s++)
        EXPECT_MSG(found[s] == expected[s].name, "%s got %u", shapes[s], found[s]);
}
