/* The built-in template: an average adult's head with Apple's 52 ARKit shapes, in Apple's order and spelling.
 *
 * It is in metres, with y up, the face towards +z and its own left at +x, and is exactly symmetric about x = 0.
 * Its groups are:
 *
 *   skin                        open at the neck, at the lids, and where the lips meet
 *   eye_sockets, mouth_lining   bags that share the vertices of those openings, and close them
 *   eye_left, eye_right         closed balls, which turn in the eyeLook shapes
 *   teeth_upper, gums_upper     never move; each tooth is a piece of its own, open inside the gum
 *   teeth_lower, gums_lower     move as one solid with the jaw
 *   tongue                      closed; it moves with them too, but for tongueOut */
#ifndef FW_RIG_TEMPLATE_H
#define FW_RIG_TEMPLATE_H

#include "mesh/mesh.h"

#define FW_TEMPLATE_LANDMARKS 68

typedef struct fw_template {
    const fw_mesh *mesh;
    uint32_t landmarks[FW_TEMPLATE_LANDMARKS]; /* vertices, in iBUG order */
} fw_template;

/* The limit on vertices is for inputs, and does not apply. */
bool fw_template_load(fw_context *ctx, fw_arena *arena, fw_template *out);

#endif
