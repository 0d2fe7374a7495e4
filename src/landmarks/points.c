#include "landmarks/points.h"

#include <assert.h>

#include "base/text.h"

static const struct {
    const char *name;
    uint8_t mirrored;
    uint16_t between[2]; /* it lies midway between these of the network's points */
} POINTS[FW_LANDMARK_COUNT] = {
    {"jaw_1_right", 16, {127, 162}},
    {"jaw_2_right", 15, {227, 234}},
    {"jaw_3_right", 14, {93, 147}},
    {"jaw_4_right", 13, {58, 147}},
    {"jaw_5_right", 12, {135, 138}},
    {"jaw_6_right", 11, {150, 169}},
    {"jaw_7_right", 10, {140, 170}},
    {"jaw_8_right", 9, {171, 208}},
    {"chin", 8, {175, 199}},
    {"jaw_8_left", 7, {396, 428}},
    {"jaw_7_left", 6, {369, 395}},
    {"jaw_6_left", 5, {379, 394}},
    {"jaw_5_left", 4, {364, 367}},
    {"jaw_4_left", 3, {288, 376}},
    {"jaw_3_left", 2, {323, 376}},
    {"jaw_2_left", 1, {447, 454}},
    {"jaw_1_left", 0, {356, 389}},
    {"brow_outer_right", 26, {63, 139}},
    {"brow_middle_outer_right", 25, {46, 104}},
    {"brow_middle_right", 24, {69, 224}},
    {"brow_middle_inner_right", 23, {108, 222}},
    {"brow_inner_right", 22, {108, 193}},
    {"brow_inner_left", 21, {337, 417}},
    {"brow_middle_inner_left", 20, {337, 442}},
    {"brow_middle_left", 19, {299, 444}},
    {"brow_middle_outer_left", 18, {276, 333}},
    {"brow_outer_left", 17, {293, 368}},
    {"nose_bridge", 27, {168, 168}},
    {"nose_ridge_upper", 28, {197, 197}},
    {"nose_ridge_lower", 29, {5, 195}},
    {"nose_tip", 30, {4, 4}},
    {"nostril_outer_right", 35, {98, 167}},
    {"nostril_inner_right", 34, {167, 242}},
    {"nose_base", 33, {2, 164}},
    {"nostril_inner_left", 32, {393, 462}},
    {"nostril_outer_left", 31, {327, 393}},
    {"eye_outer_right", 45, {7, 246}},
    {"lid_upper_outer_right", 44, {160, 160}},
    {"lid_upper_inner_right", 43, {158, 158}},
    {"eye_inner_right", 42, {133, 133}},
    {"lid_lower_inner_right", 47, {153, 153}},
    {"lid_lower_outer_right", 46, {144, 144}},
    {"eye_inner_left", 39, {362, 362}},
    {"lid_upper_inner_left", 38, {385, 385}},
    {"lid_upper_outer_left", 37, {387, 387}},
    {"eye_outer_left", 36, {249, 466}},
    {"lid_lower_outer_left", 41, {373, 373}},
    {"lid_lower_inner_left", 40, {380, 380}},
    {"mouth_corner_right", 54, {61, 61}},
    {"lip_upper_side_right", 53, {39, 40}},
    {"lip_upper_outer_right", 52, {37, 37}},
    {"lip_upper_outer", 51, {0, 0}},
    {"lip_upper_outer_left", 50, {267, 267}},
    {"lip_upper_side_left", 49, {269, 270}},
    {"mouth_corner_left", 48, {291, 291}},
    {"lip_lower_side_left", 59, {321, 321}},
    {"lip_lower_outer_left", 58, {314, 405}},
    {"lip_lower_outer", 57, {17, 17}},
    {"lip_lower_outer_right", 56, {84, 181}},
    {"lip_lower_side_right", 55, {91, 91}},
    {"mouth_corner_inner_right", 64, {78, 78}},
    {"lip_upper_inner_right", 63, {81, 81}},
    {"lip_upper_inner", 62, {13, 13}},
    {"lip_upper_inner_left", 61, {311, 311}},
    {"mouth_corner_inner_left", 60, {308, 308}},
    {"lip_lower_inner_left", 67, {402, 402}},
    {"lip_lower_inner", 66, {14, 14}},
    {"lip_lower_inner_right", 65, {178, 178}},
};

const char *fw_landmark_name(size_t number) {
    assert(number < FW_LANDMARK_COUNT);
    return POINTS[number].name;
}

uint32_t fw_landmark_number(fw_bytes name) {
    for (uint32_t i = 0; i < FW_LANDMARK_COUNT; i++)
        if (fw_equals_ignoring_case(name, POINTS[i].name))
            return i;
    return FW_NONE;
}

size_t fw_mirrored_landmark(size_t number) {
    assert(number < FW_LANDMARK_COUNT);
    return POINTS[number].mirrored;
}

void fw_pick_landmarks(const fw_vec3 *points, fw_vec3 picked[FW_LANDMARK_COUNT]) {
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        picked[i] = fw_scale(fw_add(points[POINTS[i].between[0]], points[POINTS[i].between[1]]), 0.5);
}
