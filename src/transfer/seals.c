#include "transfer/seals.h"

/* A triangle is pulled open if it grows this many times. Together they must span a good part of an open mouth. */
#define LEAST_GROWTH 4
#define LEAST_OPENING 0.06
/* Skin that lies deeper than this behind the lips is the back of a mouth, which may stretch. */
#define VIEW_DEPTH 0.1

enum {
    DIRECTIONS = 32,
    MAX_TRIANGLES_TRIED = 200
};

static bool is_in_view(const fw_head *head, uint32_t node) {
    const fw_surface *skin = head->pieces->skin;
    size_t clear = 0;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        fw_vec3 direction = fw_spiral_direction(i, DIRECTIONS);
        fw_vec3 start = fw_add_scaled(skin->positions[node], direction, VIEW_DEPTH / head->to_frame.scale);
        clear += fw_bvh_cast(skin->bvh, start, direction).side == FW_HIT_NOTHING;
    }
    return clear > DIRECTIONS / 5;
}

/* 0 unless the triangle is skin and is pulled open. */
static double opened_area(const fw_correspondence *map, const fw_vec3 *matched, const uint32_t *nodes) {
    if (fw_kind_of_node(map->target.pieces, nodes[0]) != FW_PIECE_SKIN)
        return 0;
    const fw_vec3 *p = map->target.positions;
    double before = fw_length2(fw_area_normal(p[nodes[0]], p[nodes[1]], p[nodes[2]]));
    double after =
        fw_length2(fw_area_normal(fw_add(p[nodes[0]], matched[nodes[0]]), fw_add(p[nodes[1]], matched[nodes[1]]),
                                  fw_add(p[nodes[2]], matched[nodes[2]])));
    return after > LEAST_GROWTH * LEAST_GROWTH * before ? sqrt(after) / 2 : 0;
}

uint32_t fw_find_seal(const fw_correspondence *map, const fw_vec3 *matched) {
    const fw_surface *skin = &map->doubtful; /* neighbours that part are doubtful */
    double total = 0;
    for (size_t t = 0; t < skin->triangle_count; t++)
        total += opened_area(map, matched, skin->triangles + 3 * t);
    /* Rays are dear, so triangles are tried in proportion to their area. */
    double step = total / MAX_TRIANGLES_TRIED;
    double untried = 0;
    double in_view = 0;
    for (size_t t = 0; total > LEAST_OPENING && t < skin->triangle_count; t++) {
        const uint32_t *nodes = skin->triangles + 3 * t;
        untried += opened_area(map, matched, nodes);
        if (untried < step)
            continue;
        in_view += is_in_view(&map->target, nodes[0]) ? untried : 0;
        untried = 0;
        if (in_view > LEAST_OPENING)
            return nodes[0];
    }
    return FW_NONE;
}
