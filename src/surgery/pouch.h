/* A mouth whose skin turns in to form a bag, with nothing in it. */
#ifndef FW_SURGERY_POUCH_H
#define FW_SURGERY_POUCH_H

#include "landmarks/landmarks.h"
#include "surgery/draft.h"

/* Sets *is_empty if the mouth is a deep pouch, without teeth or a tongue that are of one piece with it. If that is bare
 * clay like the skin, it would look like a dent, so this then adds a part that covers it: each of its vertices is
 * `like` the one that it lies on. */
bool fw_line_empty_pouch(fw_context *ctx, const fw_landmarks *landmarks, fw_draft *draft, bool *is_empty);

#endif
