/* The simplest cartoons have a plain head, with cards stuck on it for the eyes and the mouth. Nothing there can open or
 * close, so the cards themselves are squashed and stretched. */
#ifndef FW_TRANSFER_STICKERS_H
#define FW_TRANSFER_STICKERS_H

#include "attachments/blink.h"

typedef struct fw_stickers {
    uint32_t eyes[2], mouth; /* pieces, or FW_NONE */
} fw_stickers;

fw_stickers fw_find_stickers(const fw_anatomy *anatomy);

/* Closes the eye as wanted and turns it by `gaze`, as in fw_transfer_settings. There is one motion a node. */
void fw_move_eye_sticker(const fw_anatomy *anatomy, const fw_stickers *stickers, size_t side, const fw_closure *wanted,
                         fw_vec3 gaze, fw_vec3 *motions);

/* Gives the mouth the outline of the source's lips. */
void fw_move_mouth_sticker(const fw_anatomy *anatomy, const fw_stickers *stickers, const fw_anatomy *source,
                           const fw_vec3 *source_motions, fw_vec3 *motions);

#endif
