#include "surgery/pouch.h"

#include "anatomy/analysis.h"
#include "anatomy/anatomy.h"
#include "formats/colors.h"
#include "mesh/excerpt.h"
#include "surgery/lining.h"

/* A pouch that teeth fit into goes on this far behind the lips. */
#define LEAST_DEPTH 0.3
/* Between the pouch and its cover: about half a millimetre on a person. */
#define INSET 0.006
#define HEAD_RADIUS 2

enum {
    ENOUGH_TRIANGLES = 60000
};

static const fw_anatomy *study_head(fw_context *ctx, fw_arena *arena, const fw_landmarks *landmarks,
                                    const fw_mesh *head) {
    const fw_surface *surface = fw_surface_build(ctx, arena, head);
    fw_location lip = {.position = landmarks->points[FW_UPPER_LIP].location.position};
    fw_anatomy *anatomy = surface ? fw_begin_anatomy(ctx, arena, surface, &lip, 1) : NULL;
    if (!anatomy)
        return NULL;
    uint32_t node = fw_bvh_closest(anatomy->pieces->skin->bvh, lip.position).anchor.vertices[0];
    anatomy->face = (fw_face_guess){anatomy->pieces->piece_of_node[node], landmarks->frame, anatomy->face.nose};
    return fw_complete_anatomy(ctx, arena, anatomy) ? anatomy : NULL;
}

static bool is_deep_and_empty(const fw_anatomy *anatomy) {
    double depth = 0;
    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        if (anatomy->mouth[n].role > FW_MOUTH_LINING)
            return false;
        if (anatomy->mouth[n].role == FW_MOUTH_LINING)
            depth = fw_max(depth, anatomy->mouth_centre.z - fw_place_of_node(anatomy, n).z);
    }
    return depth > LEAST_DEPTH;
}

/* True if the pouch has no texture, and the colour of the lips. */
static bool check_is_bare(fw_context *ctx, const fw_mesh *mesh, const fw_excerpt *head, const fw_anatomy *anatomy,
                          bool *is_bare) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sources = FW_NEW_UNSET(ctx, &scratch, uint32_t, head->mesh->face_count);
    size_t count = 0;
    for (size_t t = 0; sources && t < head->mesh->face_count; t++) {
        uint32_t node = anatomy->surface->node_of_vertex[head->mesh->corners[3 * t]];
        sources[count] = head->sources[t];
        count += anatomy->mouth[node].role != FW_MOUTH_OUTSIDE ||
                 fw_distance(fw_place_of_node(anatomy, node), anatomy->mouth_centre) < LEAST_DEPTH;
    }
    const fw_painted_triangle *paint = NULL;
    if (!sources || !fw_read_colors(ctx, &scratch, mesh, sources, count, &paint))
        return false;
    *is_bare = !paint;
    return true;
}

/* It takes in the inside of the lips where that adjoins the lining. */
static bool cover_pouch(fw_context *ctx, const fw_excerpt *head, const fw_anatomy *anatomy, fw_draft *draft) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = anatomy->pieces->skin;
    uint32_t *samples = fw_arena_unset_indices(ctx, &scratch, skin->node_count);
    uint32_t *numbers = fw_arena_unset_indices(ctx, &scratch, skin->node_count);
    if (!samples || !numbers)
        return false;
    for (uint32_t v = 0; v < draft->mesh->vertex_count; v++)
        if (head->vertex_of[v] != FW_NONE)
            samples[skin->node_of_vertex[head->vertex_of[v]]] = v;

    for (const uint32_t *t = skin->triangles; t < skin->triangles + 3 * skin->triangle_count; t += 3) {
        unsigned roles = 0;
        for (size_t k = 0; k < 3; k++)
            roles |= 1U << anatomy->mouth[t[k]].role;
        if (roles & 1U << FW_MOUTH_OUTSIDE || !(roles & 1U << FW_MOUTH_LINING))
            continue;
        if (draft->parts.size == 0)
            fw_draft_part(draft, &FW_LINING_PART);
        uint32_t face[3];
        for (size_t k = 0; k < 3; k++) {
            fw_mix like = fw_unmixed(samples[t[k]]);
            fw_vec3 position = fw_add_scaled(draft->mesh->positions[like.from],
                                             fw_outward_normal(anatomy->pieces, t[k]), INSET * anatomy->size);
            if (numbers[t[k]] == FW_NONE)
                numbers[t[k]] =
                    fw_draft_vertex(draft, (fw_new_vertex){.position = position, .like = like, .bound = like});
            face[anatomy->pieces->is_inverted ? 2 - k : k] = numbers[t[k]];
        }
        fw_draft_part_face(draft, face, 3);
    }
    return true;
}

bool fw_line_empty_pouch(fw_context *ctx, const fw_landmarks *landmarks, fw_draft *draft, bool *is_empty) {
    FW_SCOPED_ARENA(scratch);
    const fw_face_frame *frame = &landmarks->frame;
    fw_excerpt head;
    if (!fw_excerpt_mesh(ctx, &scratch, draft->mesh, frame->origin, HEAD_RADIUS * frame->span, ENOUGH_TRIANGLES, &head))
        return false;
    const fw_anatomy *anatomy = study_head(ctx, &scratch, landmarks, head.mesh);
    if (!anatomy)
        return false;
    bool is_bare = false;
    *is_empty = is_deep_and_empty(anatomy);
    return !*is_empty || (check_is_bare(ctx, draft->mesh, &head, anatomy, &is_bare) &&
                          (!is_bare || cover_pouch(ctx, &head, anatomy, draft)));
}
