/* The units that a caller can state for a format that has none. */
#ifndef FW_FORMATS_UNITS_H
#define FW_FORMATS_UNITS_H

typedef enum fw_unit {
    FW_UNIT_M,
    FW_UNIT_DM,
    FW_UNIT_CM,
    FW_UNIT_MM,
    FW_UNIT_IN
} fw_unit;

extern const char *const FW_UNIT_NAMES[];

double fw_metres_per(fw_unit unit);

#endif
