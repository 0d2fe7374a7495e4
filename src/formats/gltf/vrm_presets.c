#include "formats/gltf/vrm_presets.h"

#include <stddef.h>

/* The emotions follow the action units that the Facial Action Coding System gives them: 6 and 12 for happiness; 4, 7
 * and 23 for anger; 1, 4 and 15 for sadness; 1, 2, 5 and 26 for surprise. The weights were set by eye. */
const fw_vrm_preset FW_VRM_PRESETS[] = {
    {{"blink", "blink"}, .shapes = {{"eyeBlink", 1}}},
    {{"blink_l", "blinkLeft"}, .shapes = {{"eyeBlinkLeft", 1}}},
    {{"blink_r", "blinkRight"}, .shapes = {{"eyeBlinkRight", 1}}},

    {{"a", "aa"}, .shapes = {{"viseme_aa", 1}}},
    {{"i", "ih"}, .shapes = {{"viseme_I", 1}}},
    {{"u", "ou"}, .shapes = {{"viseme_U", 1}}},
    {{"e", "ee"}, .shapes = {{"viseme_E", 1}}},
    {{"o", "oh"}, .shapes = {{"viseme_O", 1}}},
    {{"a", "aa"}, .shapes = {{"jawOpen", 0.55}, {"mouthLowerDown", 0.2}}},
    {{"i", "ih"}, .shapes = {{"jawOpen", 0.12}, {"mouthStretch", 0.3}, {"mouthSmile", 0.25}}},
    {{"u", "ou"}, .shapes = {{"jawOpen", 0.1}, {"mouthPucker", 0.7}, {"mouthFunnel", 0.3}}},
    {{"e", "ee"}, .shapes = {{"jawOpen", 0.25}, {"mouthStretch", 0.3}, {"mouthLowerDown", 0.25}}},
    {{"o", "oh"}, .shapes = {{"jawOpen", 0.35}, {"mouthFunnel", 0.55}, {"mouthPucker", 0.3}}},

    {{"joy", "happy"}, .shapes = {{"mouthSmile", 0.9}, {"cheekSquint", 0.6}, {"eyeSquint", 0.4}, {"jawOpen", 0.15}}},
    {{"angry", "angry"},
     .shapes = {{"browDown", 1}, {"eyeSquint", 0.5}, {"noseSneer", 0.4}, {"mouthPress", 0.4}, {"mouthFrown", 0.4}}},
    {{"sorrow", "sad"},
     .shapes = {{"browInnerUp", 1}, {"browDown", 0.3}, {"mouthFrown", 0.9}, {"mouthShrugLower", 0.3}}},
    {{"fun", "relaxed"}, .shapes = {{"mouthSmile", 0.45}, {"eyeSquint", 0.3}, {"browInnerUp", 0.2}}},
    {{NULL, "surprised"}, .shapes = {{"browInnerUp", 0.8}, {"browOuterUp", 0.9}, {"eyeWide", 0.9}, {"jawOpen", 0.35}}},

    {{"lookup", "lookUp"}, {{"eyeLookUp", 1}}, true},
    {{"lookdown", "lookDown"}, {{"eyeLookDown", 1}}, true},
    {{"lookleft", "lookLeft"}, {{"eyeLookOutLeft", 1}, {"eyeLookInRight", 1}}, true},
    {{"lookright", "lookRight"}, {{"eyeLookInLeft", 1}, {"eyeLookOutRight", 1}}, true},
    {.names = {NULL}},
};
