/* The views in which a figure of unknown pose may show its face, likeliest first. */
#ifndef FW_LANDMARKS_VIEWS_H
#define FW_LANDMARKS_VIEWS_H

#include "mesh/raster.h"

#define FW_MAX_VIEWS 200

/* The first views suit a figure that stands upright in the usual axes. */
#define FW_USUAL_VIEWS 9

/* Returns how many there are: none if the figure has no size. */
size_t fw_propose_views(const fw_figure *figure, fw_camera views[FW_MAX_VIEWS]);

#endif
