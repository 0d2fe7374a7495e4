/* Where the eyes look in each of Apple's eyeLook shapes, for a template whose eyeballs do not say. */
#ifndef FW_RIG_GAZE_H
#define FW_RIG_GAZE_H

#include "base/vec3.h"

/* Sets the gaze of the shape's eye, as in fw_transfer_settings. Any other shape leaves both as they are. */
void fw_gazes_of_shape(const char *name, fw_vec3 gazes[2]);

#endif
