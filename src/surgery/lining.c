#include "surgery/lining.h"

#include <assert.h>

#include "anatomy/bones.h"

enum {
    COLUMNS = 32
};

/* A loop around the line from the lips to the throat, in a mouth of the template's size. */
typedef struct ring {
    double half_width, half_height;
    double middle, side; /* its z there */
    double lip_share;    /* how much of the lips' form and motion it has */
    double margin;
} ring;

/* The template's lips, and then the inside of the lips, the pockets before the gums, the cheeks and the throat. */
static const ring LIPS = {FW_MOUTH_HALF_WIDTH, 0, 0, -0.13, 1, 0};
/* clang-format off */
static const ring RINGS[] = {
    {0.27,  0.008, -0.028, -0.158, 1,    0},
    {0.28,  0.045, -0.047, -0.18,  0.95, 0.02},
    {0.295, 0.08,  -0.05,  -0.2,   0.85, 0.03},
    {0.31,  0.115, -0.053, -0.22,  0.7,  0.03},
    {0.33,  0.155, -0.06,  -0.25,  0.5,  0.035},
    {0.345, 0.195, -0.072, -0.29,  0.3,  0.04},
    {0.39,  0.235, -0.22,  -0.42,  0,    0.04},
    {0.4,   0.235, -0.51,  -0.62,  0,    0.04},
    {0.29,  0.18,  -0.81,  -0.83,  0,    0.04},
    {0,     0,     -0.91,  -0.91,  0,    0.04},
};
/* clang-format on */

/* Dark and matt, since a viewer casts no shadows into a mouth. */
const fw_new_part FW_LINING_PART = {"mouth_lining", {0.12, 0.018, 0.02}, 0.9, 0, 0, 0, 0};

static fw_vec3 place_on(const ring *loop, const fw_organs *organs, double turn) {
    double across = -cos(2 * M_PI * turn), up = sin(2 * M_PI * turn);
    fw_vec3 offset = fw_vec(loop->half_width * across, loop->half_height * up,
                            loop->middle + (loop->side - loop->middle) * across * across);
    return fw_add_scaled(fw_add(organs->centre, fw_vec(0, organs->gap / 2 * up, -organs->setback)), offset,
                         organs->scale);
}

static fw_lining_knot tie_knot(const fw_lip_edge *edge, const fw_organs *organs, const fw_room *room, const ring *loop,
                               double turn) {
    fw_lining_knot knot = {.lip = fw_lip_edge_at(edge, turn),
                           .lip_share = loop->lip_share,
                           .jaw_share = fw_smoothstep(0.5 - (loop->half_width > 0 ? 0.7 * sin(2 * M_PI * turn) : 0)),
                           .margin = loop->margin * organs->scale};
    fw_vec3 unlikeness = fw_sub(fw_mix_vectors(edge->places, knot.lip), place_on(&LIPS, organs, turn));
    knot.place = fw_add_scaled(place_on(loop, organs, turn), unlikeness, loop->lip_share);
    knot.place = knot.margin > 0 ? fw_keep_within(room, knot.place, knot.margin) : knot.place;
    return knot;
}

/* A copy of a vertex of the edge, which may be a new one itself. */
static fw_new_vertex copy_of(const fw_draft *draft, uint32_t vertex) {
    const fw_mesh *mesh = draft->mesh;
    if (vertex >= mesh->vertex_count)
        return ((const fw_new_vertex *)draft->vertices.data)[vertex - mesh->vertex_count];
    return (fw_new_vertex){
        .position = mesh->positions[vertex], .like = fw_unmixed(vertex), .bound = fw_unmixed(vertex)};
}

/* The edge has any number of points, so the first ring is joined to it by whichever side lags. */
static void join_to_edge(const fw_lip_edge *edge, uint32_t first, fw_draft *draft) {
    uint32_t count = (uint32_t)edge->count, first_ring = first + count;
    assert(count > 0);
    for (uint32_t i = 0, j = 0; i < count || j < COLUMNS;) {
        double next_turn = i + 1 < count ? edge->turns[i + 1] : 1;
        bool steps_on_edge = j == COLUMNS || (i < count && next_turn <= (j + 1.0) / COLUMNS);
        uint32_t third = steps_on_edge ? first + (i + 1) % count : first_ring + (j + 1) % COLUMNS;
        fw_draft_part_face(draft, (uint32_t[]){first + i % count, first_ring + j % COLUMNS, third}, 3);
        i += steps_on_edge;
        j += !steps_on_edge;
    }
}

/* The last ring is a single point. */
static void join_rings(uint32_t first, fw_draft *draft) {
    for (uint32_t r = 0; r + 1 < FW_LENGTH(RINGS); r++, first += COLUMNS) {
        for (uint32_t j = 0; j < COLUMNS; j++) {
            uint32_t next = (j + 1) % COLUMNS;
            bool is_last = r + 2 == FW_LENGTH(RINGS);
            uint32_t quad[] = {first + next, first + j, first + COLUMNS + (is_last ? 0 : j), first + COLUMNS + next};
            fw_draft_part_face(draft, quad, is_last ? 3 : 4);
        }
    }
}

bool fw_add_lining(fw_context *ctx, fw_arena *arena, const fw_face_frame *frame, const fw_lip_edge *edge,
                   const fw_organs *organs, const fw_room *room, const fw_donors *donors, fw_draft *draft,
                   fw_lining *lining) {
    lining->knot_count = (FW_LENGTH(RINGS) - 1) * COLUMNS + 1;
    lining->knots = FW_NEW_UNSET(ctx, arena, fw_lining_knot, lining->knot_count);
    if (!lining->knots)
        return false;
    uint32_t first = fw_next_vertex(draft);
    fw_draft_part(draft, &FW_LINING_PART);
    for (size_t i = 0; i < edge->count; i++)
        fw_draft_vertex(draft, copy_of(draft, edge->vertices[i]));

    /* The inside of the lips has their joints and shapes, and the rest the head's. */
    for (size_t i = 0; i < lining->knot_count; i++) {
        fw_lining_knot *knot = &lining->knots[i];
        *knot = tie_knot(edge, organs, room, &RINGS[i / COLUMNS], (double)(i % COLUMNS) / COLUMNS);
        fw_new_vertex vertex = knot->lip_share > 0.5 ? copy_of(draft, edge->vertices[fw_larger_part(knot->lip)])
                                                     : fw_vertex_on_jaws(donors, knot->place, knot->jaw_share);
        vertex.position = fw_from_face(frame, knot->place);
        fw_draft_vertex(draft, vertex);
    }
    join_to_edge(edge, first, draft);
    join_rings(first + (uint32_t)edge->count, draft);
    return true;
}

fw_vec3 fw_pose_knot(const fw_lining_knot *knot, const fw_lip_edge *edge, const fw_vec3 *lip_motions,
                     const fw_pose *jaw, const fw_room *room) {
    fw_vec3 of_jaw_at_lip = fw_pose_motion(jaw, fw_mix_vectors(edge->places, knot->lip));
    fw_vec3 of_lip_alone = fw_add_scaled(fw_mix_vectors(lip_motions, knot->lip), of_jaw_at_lip, -knot->jaw_share);
    fw_vec3 place = fw_add_scaled(knot->place, fw_pose_motion(jaw, knot->place), knot->jaw_share);
    place = fw_add_scaled(place, of_lip_alone, knot->lip_share);

    /* With less than its whole margin, a knot that the shape leaves alone stays where it is. */
    return knot->margin > 0 ? fw_keep_within(room, place, 0.75 * knot->margin) : place;
}
