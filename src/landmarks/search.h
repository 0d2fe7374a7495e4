/* Looking for a face with the networks alone. */
#ifndef FW_LANDMARKS_SEARCH_H
#define FW_LANDMARKS_SEARCH_H

#include "landmarks/reading.h"

/* True for a reading that only a human face gives. Those of cartoons are no better than those of a mushroom. */
bool fw_is_human_face(const fw_reading *reading);

/* Tries the views in turn until `best` is a human face, or the reader has done a bounded amount of work. `best` only
 * ever improves; start it with a logit of −INFINITY. */
bool fw_search_views(fw_context *ctx, fw_reader *reader, const fw_figure *figure, const fw_camera *views, size_t count,
                     fw_reading *best);

#endif
