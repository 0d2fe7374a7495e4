#include "landmarks/study.h"

#include "anatomy/analysis.h"
#include "formats/colors.h"
#include "landmarks/points.h"
#include "landmarks/search.h"
#include "landmarks/symmetry.h"

/* In eye spans: what is cut from a large mesh, and the view that the landmarker starts from. */
#define HEAD_CENTRE fw_vec(0, -0.3, -0.6)
#define HEAD_REACH 1.9
#define PORTRAIT_CENTRE fw_vec(0, -0.35, -0.1)
#define PORTRAIT_RADIUS 1.5
/* A flat face is set upright if the figure's centre is this far below the head and
 * more than this angle from where the face has it. */
#define LEAST_BODY 3
#define LEAST_TILT 0.3

/* Places on the nose, cheeks and upper lip, which even a cartoon has and hair seldom covers. */
static const fw_vec3 SKIN_PLACES[] = {{{0, -0.12, 0.1}},     {{0, -0.3, 0.2}},     {{0.17, -0.3, 0.05}},
                                      {{-0.17, -0.3, 0.05}}, {{0.32, -0.38, 0}},   {{-0.32, -0.38, 0}},
                                      {{0.2, -0.5, 0.03}},   {{-0.2, -0.5, 0.03}}, {{0, -0.55, 0.15}}};

fw_lead fw_lead_from_points(const fw_vec3 *points) {
    fw_vec3 picked[FW_LANDMARK_COUNT];
    fw_pick_landmarks(points, picked);
    fw_pose pose = fw_procrustes(FW_MEAN_FACE, points, NULL, FW_FACE_POINTS, true);
    return (fw_lead){{fw_centroid(picked + FW_EYE_POINTS, FW_POINTS_PER_EYE),
                      fw_centroid(picked + FW_EYE_POINTS + FW_POINTS_PER_EYE, FW_POINTS_PER_EYE)},
                     fw_mat3_apply(&pose.rotation, fw_vec(0, 0, 1))};
}

fw_camera fw_front_camera(const fw_face_frame *frame, fw_vec3 centre, double radius) {
    return (fw_camera){
        {{frame->left, frame->up, frame->forward}}, fw_from_face(frame, centre), radius * frame->span, 1.2};
}

static fw_face_frame frame_of(const fw_lead *lead) {
    fw_vec3 across = fw_sub(lead->eyes[FW_LEFT], lead->eyes[FW_RIGHT]);
    fw_vec3 left = fw_normalize(across);
    fw_vec3 up = fw_normalize(fw_cross(lead->forward, left));
    return (fw_face_frame){fw_centroid(lead->eyes, 2), left, up, fw_cross(left, up),
                           fw_length(across) / FW_EYE_DISTANCE};
}

static bool are_alike(const fw_face_frame *a, const fw_face_frame *b) {
    return fw_length(fw_to_face(a, b->origin)) < 0.3 && fw_dot(a->forward, b->forward) > 0.85 &&
           fw_dot(a->left, b->left) > 0.95 && fabs(log(a->span / b->span)) < 0.3;
}

/* Eyeballs frame a face better than any lead. Without them the lead's eyes are squared to the plane of symmetry. */
static void frame_face(const fw_face_frame *rough, fw_study *study) {
    fw_anatomy *anatomy = study->anatomy;
    const fw_surface *skin = anatomy->pieces->skin;
    bool has_own_frame = fw_has_face(anatomy) && are_alike(rough, &anatomy->face.frame);
    fw_face_frame frame = has_own_frame ? anatomy->face.frame : *rough;
    study->is_symmetric = fw_align_with_symmetry(skin, &frame);
    if (has_own_frame) {
        anatomy->face.frame = study->is_symmetric ? frame : anatomy->face.frame;
        return;
    }

    fw_anchor nose = fw_bvh_closest(skin->bvh, fw_from_face(&frame, SKIN_PLACES[1])).anchor;
    uint32_t piece = anatomy->pieces->piece_of_node[nose.vertices[0]];
    const fw_vec3 eyes[2] = {fw_from_face(&frame, fw_vec(fw_eye_x(FW_RIGHT), 0, 0)),
                             fw_from_face(&frame, fw_vec(fw_eye_x(FW_LEFT), 0, 0))};
    anatomy->face = fw_frame_face(anatomy->surface, anatomy->pieces, piece, eyes, frame.forward);
    if (!fw_has_face(anatomy) || fw_dot(anatomy->face.frame.forward, frame.forward) < 0.8)
        anatomy->face = (fw_face_guess){piece, frame, 0};
}

/* An anime face has a bulging forehead over receding cheeks, which tilts its frame. On a body, up is from that. */
static void stand_upright(const fw_surface *whole, fw_face_guess *face) {
    fw_vec3 sum = {0};
    double area = 0;
    for (size_t n = 0; n < whole->node_count; n++) {
        sum = fw_add_scaled(sum, fw_to_face(&face->frame, whole->positions[n]), whole->areas[n]);
        area += whole->areas[n];
    }
    fw_vec3 up = fw_add_scaled(HEAD_CENTRE, sum, -1 / area);
    double tilt = fabs(atan2(up.z, up.y));
    if (face->nose > FW_FLAT_NOSE || !(up.y > LEAST_BODY && tilt > LEAST_TILT && tilt < M_PI / 4))
        return;
    face->frame.up = fw_normalize(fw_face_direction(&face->frame, fw_vec(0, up.y, up.z)));
    face->frame.forward = fw_cross(face->frame.left, face->frame.up);
}

/* A coarse copy of a whole body has too little of the face, so that is cut from the mesh anew. */
static bool begin_anatomy(fw_context *ctx, fw_arena *arena, const fw_subject *subject, const fw_face_frame *frame,
                          fw_study *study) {
    const fw_surface *surface = subject->surface;
    study->head = subject->whole;
    if (fw_mesh_triangle_count(subject->mesh) > FW_ENOUGH_TRIANGLES) {
        if (!fw_excerpt_mesh(ctx, arena, subject->mesh, fw_from_face(frame, HEAD_CENTRE), HEAD_REACH * frame->span,
                             FW_ENOUGH_TRIANGLES, &study->head) ||
            !(surface = fw_surface_build(ctx, arena, study->head.mesh)))
            return false;
    }
    if (surface->triangle_count == 0)
        return true;

    fw_location on_skin[FW_LENGTH(SKIN_PLACES)];
    size_t near_count = 0;
    for (size_t i = 0; i < FW_LENGTH(SKIN_PLACES); i++) {
        on_skin[i] = (fw_location){.position = fw_from_face(frame, SKIN_PLACES[i])};
        near_count += sqrt(fw_bvh_closest(surface->bvh, on_skin[i].position).cost) < 0.5 * frame->span;
    }
    if (2 * near_count < FW_LENGTH(SKIN_PLACES))
        return true;
    study->anatomy = fw_begin_anatomy(ctx, arena, surface, on_skin, FW_LENGTH(SKIN_PLACES));
    return study->anatomy != NULL;
}

bool fw_bare_figure(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_study *study, bool is_painted,
                    fw_figure *figure) {
    const fw_mesh *head = study->head.mesh;
    const fw_anatomy *anatomy = study->anatomy;
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, head->corner_count);
    uint32_t *sources = FW_NEW_UNSET(ctx, arena, uint32_t, head->face_count);
    if (!triangles || !sources || !fw_figure_of(ctx, arena, head, figure))
        return false;

    /* What is left out has no texture decoded either. */
    figure->triangles = triangles;
    figure->triangle_count = 0;
    for (size_t t = 0; t < head->face_count; t++) {
        uint32_t node = anatomy->surface->node_of_vertex[head->corners[3 * t]];
        fw_piece_kind kind = fw_kind_of_node(anatomy->pieces, node);
        if (!(anatomy->on_head[node] > 0) && kind != FW_PIECE_SOLID && !(kind == FW_PIECE_COVERING && is_painted))
            continue;
        memcpy(triangles + 3 * figure->triangle_count, head->corners + 3 * t, 3 * sizeof *triangles);
        sources[figure->triangle_count++] = study->head.sources[t];
    }
    return !is_painted || fw_read_colors(ctx, arena, mesh, sources, figure->triangle_count, &figure->paint);
}

/* Keeps the study's reading unless this one is of a person. */
static bool read_bare_face(fw_context *ctx, fw_subject *subject, bool is_painted, fw_study *study) {
    FW_SCOPED_ARENA(scratch);
    fw_figure figure;
    fw_camera front = fw_front_camera(&study->anatomy->face.frame, PORTRAIT_CENTRE, PORTRAIT_RADIUS);
    fw_reading reading = {.camera = front};
    if (!fw_bare_figure(ctx, &scratch, subject->mesh, study, is_painted, &figure) ||
        !fw_settle_on_face(ctx, &subject->reader, &figure, &reading))
        return false;

    /* The view may have wandered off to something else. */
    fw_lead read = fw_lead_from_points(reading.points);
    fw_face_frame frame = frame_of(&read);
    if (are_alike(&study->anatomy->face.frame, &frame) && fw_is_human_face(&reading))
        study->reading = reading;
    if (fw_is_human_face(&study->reading))
        return true;

    double detection;
    if (!fw_detect_face(ctx, &subject->reader, &figure, &front, &detection))
        return false;
    study->detection = fw_max(study->detection, detection);
    return true;
}

bool fw_study_face(fw_context *ctx, fw_arena *arena, fw_subject *subject, const fw_lead *lead, fw_study *study) {
    *study = (fw_study){.reading.logit = -INFINITY, .detection = -INFINITY};
    fw_face_frame rough = frame_of(lead);
    if (!isnormal(rough.span) || fw_is_zero(rough.up))
        return true;
    if (!begin_anatomy(ctx, arena, subject, &rough, study))
        return false;
    if (!study->anatomy)
        return true;
    frame_face(&rough, study);
    stand_upright(subject->surface, &study->anatomy->face);
    if (!fw_complete_anatomy(ctx, arena, study->anatomy) || !fw_shave(ctx, study->anatomy))
        return false;
    if (!read_bare_face(ctx, subject, false, study))
        return false;

    /* Textures are slow to decode, so they and the lashes are asked only where geometry leaves a question. */
    if (fw_has_open_eyes(study->anatomy) && (study->anatomy->lips.is_found || fw_is_human_face(&study->reading)))
        return true;
    return read_bare_face(ctx, subject, true, study);
}
