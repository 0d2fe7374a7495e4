#include "formats/units.h"

#include <stddef.h>

const char *const FW_UNIT_NAMES[] = {
    [FW_UNIT_M] = "m", [FW_UNIT_DM] = "dm", [FW_UNIT_CM] = "cm", [FW_UNIT_MM] = "mm", [FW_UNIT_IN] = "in", NULL};

double fw_metres_per(fw_unit unit) {
    static const double METRES[] = {
        [FW_UNIT_M] = 1, [FW_UNIT_DM] = 0.1, [FW_UNIT_CM] = 0.01, [FW_UNIT_MM] = 0.001, [FW_UNIT_IN] = 0.0254};
    return METRES[unit];
}
