/* The model of a character's face: its frame and size, the skin, lid rims, lips, eyeballs, teeth and tongue, and what
 * is worn. Geometry decides all of it. It never changes once it is complete, so caches and threads can share it. */
#ifndef FW_ANATOMY_ANATOMY_H
#define FW_ANATOMY_ANATOMY_H

#include "anatomy/bones.h"
#include "anatomy/eyes.h"

#define FW_RIM_POINTS 24
/* A smaller mouth_scale is a cartoon's. */
#define FW_SMALL_MOUTH 0.8

/* An open eye, or the slit between the lips. Its rims are the edges of the skin as seen from the front, at even steps
 * from the character's right to left. */
typedef struct fw_opening {
    bool is_found;
    fw_anchor upper[FW_RIM_POINTS], lower[FW_RIM_POINTS]; /* in nodes */
} fw_opening;

/* The solid pieces of one eye: a ball with its shells, or the cards of a cartoon's iris. */
typedef struct fw_eyeball {
    fw_bone bone;  /* empty if the eye has none */
    bool is_round; /* it turns about its pivot; else it slides */
    fw_vec3 pivot; /* in the mesh's coordinates */
} fw_eyeball;

typedef enum fw_mouth_role {
    FW_MOUTH_OUTSIDE,
    FW_MOUTH_LIP,    /* the inside of the lips */
    FW_MOUTH_LINING, /* the skin behind that */
    FW_MOUTH_GUMS,   /* a loose piece that reaches into both jaws */
    FW_MOUTH_TEETH,  /* loose, or welded to the lining */
    FW_MOUTH_TONGUE
} fw_mouth_role;

typedef struct fw_mouth_node {
    fw_mouth_role role;
    float jaw_share;    /* from 0 on the skull to 1 on the lower jaw; also known on the skin around the lips */
    float tongue_share; /* below 1 where a tongue grows out of something else */
} fw_mouth_node;

/* What someone who has looked at the face knows of it, in the mesh's coordinates. */
typedef struct fw_face_hint {
    fw_vec3 eyes[2], mouth_corners[2]; /* right first */
    fw_vec3 lips, forward;
} fw_face_hint;

typedef struct fw_anatomy {
    const fw_surface *surface;
    fw_pieces *pieces;
    fw_face_guess face;
    const fw_face_hint *hint; /* NULL unless one was taken, and once this is complete */
    double size;      /* the eye span; with no face, what it would be if the skin near the landmarks were a head */
    double head_area; /* of the skin, less a body */

    /* The rest is known only with a face. */
    float *on_head; /* for each node of the skin: 1 on the head and neck, falling to 0 on the chest */
    fw_opening eyes[2], lips;
    fw_eyeball eyeballs[2];
    fw_vec3 mouth_centre; /* between the lips, in the face's coordinates */
    double mouth_scale;   /* 1 for a person, and less for the small mouth of a cartoon */
    fw_mouth_node *mouth; /* one a node */
    bool has_welded_teeth;
    fw_bone skull, upper_face;
    fw_bone teeth[2], tongue; /* the upper row first; each may be empty */
    fw_jaw jaw;
} fw_anatomy;

static inline bool fw_has_face(const fw_anatomy *anatomy) {
    return anatomy->face.piece != FW_NONE;
}

static inline fw_vec3 fw_place_of_node(const fw_anatomy *anatomy, size_t node) {
    return fw_to_face(&anatomy->face.frame, anatomy->surface->positions[node]);
}

static inline fw_vec3 fw_place_of_anchor(const fw_anatomy *anatomy, const fw_anchor *anchor) {
    return fw_to_face(&anatomy->face.frame, fw_anchor_sample(anchor, anatomy->surface->positions));
}

/* The box around a piece, in the face's coordinates. */
fw_box fw_box_in_face(const fw_anatomy *anatomy, size_t piece);

/* The same around the samples of the tongue. */
fw_box fw_box_of_tongue(const fw_anatomy *anatomy);

/* False for skin that looks at more skin, as in a socket, a nostril or the mouth. */
bool fw_faces_outward(const fw_anatomy *anatomy, size_t node);

static inline double fw_opening_width(const fw_anatomy *anatomy, const fw_opening *opening) {
    return fw_place_of_anchor(anatomy, &opening->upper[FW_RIM_POINTS - 1]).x -
           fw_place_of_anchor(anatomy, &opening->upper[0]).x;
}

/* From 1 on the skin that expressions move, which takes in the throat, to 0 on the scalp, ears and chest. */
double fw_expressiveness(fw_vec3 place);

#endif
