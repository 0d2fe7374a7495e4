/* Landmarks on the rims of the eyes and the mouth. */
#ifndef FW_LANDMARKS_RIMS_H
#define FW_LANDMARKS_RIMS_H

#include "landmarks/sketch.h"

/* Pins the lids and inner lips to the rims of the openings, unless the user's points or a trusted guess are elsewhere.
 * The guess may be NULL; its doubts rise where it is contradicted. */
void fw_pin_to_rims(const fw_anatomy *anatomy, fw_sketch *guess, fw_sketch *sketch);

#endif
