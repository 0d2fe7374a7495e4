#include "rig/gaze.h"

#include "anatomy/frame.h"

/* In radians, as the built-in template has them. */
#define SIDEWAYS 0.49
#define UP 0.35
#define DOWN 0.44

static const struct {
    const char *name;
    size_t side;
    double left, up;
} GAZES[] = {
    {"eyeLookInLeft", FW_LEFT, -SIDEWAYS, 0}, {"eyeLookInRight", FW_RIGHT, SIDEWAYS, 0},
    {"eyeLookOutLeft", FW_LEFT, SIDEWAYS, 0}, {"eyeLookOutRight", FW_RIGHT, -SIDEWAYS, 0},
    {"eyeLookUpLeft", FW_LEFT, 0, UP},        {"eyeLookUpRight", FW_RIGHT, 0, UP},
    {"eyeLookDownLeft", FW_LEFT, 0, -DOWN},   {"eyeLookDownRight", FW_RIGHT, 0, -DOWN},
};

void fw_gazes_of_shape(const char *name, fw_vec3 gazes[2]) {
    for (size_t i = 0; i < FW_LENGTH(GAZES); i++)
        if (strcmp(name, GAZES[i].name) == 0)
            gazes[GAZES[i].side] = fw_vec(GAZES[i].left, GAZES[i].up, 0);
}
