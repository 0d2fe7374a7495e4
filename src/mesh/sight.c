#include "mesh/sight.h"

/* An edge, unfolded into the plane z = 0 with the source at the origin, and the angle within which it is seen.
 * Both pairs run anticlockwise. */
typedef struct window {
    uint32_t nodes[2];
    uint32_t triangle; /* on the source's side */
    fw_vec3 ends[2], bounds[2];
} window;

typedef struct view {
    const fw_surface *surface;
    double radius;
    size_t count;
    window windows[FW_MAX_SIGHTINGS];
} view;

static double turn(fw_vec3 from, fw_vec3 to) {
    return fw_cross(from, to).z;
}

static void open_window(view *self, const window *next) {
    if (self->count == FW_MAX_SIGHTINGS || !(turn(next->bounds[0], next->bounds[1]) > 0))
        return;
    fw_vec3 edge = fw_sub(next->ends[1], next->ends[0]);
    double along = fw_clamp(-fw_dot(next->ends[0], edge) / fw_length2(edge), 0, 1);
    if (fw_length(fw_add_scaled(next->ends[0], edge, along)) < self->radius)
        self->windows[self->count++] = *next;
}

/* A point's distance along the line from a to b, and from that line. */
static fw_vec3 beside_edge(fw_vec3 a, fw_vec3 b, fw_vec3 point) {
    fw_vec3 along = fw_normalize(fw_sub(b, a));
    return fw_vec(fw_dot(fw_sub(point, a), along), fw_length(fw_cross(fw_sub(point, a), along)), 0);
}

static bool holds(const uint32_t *triangle, const fw_anchor *anchor) {
    for (size_t k = 0; k < 3; k++) {
        uint32_t node = anchor->vertices[k];
        if (anchor->weights[k] != 0 && node != triangle[0] && node != triangle[1] && node != triangle[2])
            return false;
    }
    return true;
}

static void open_first_windows(view *self, const fw_anchor *source) {
    const fw_surface *surface = self->surface;
    const fw_vec3 *p = surface->positions;
    const uint32_t *fan = surface->corners.starts + fw_heaviest_vertex(source);
    for (size_t i = fan[0]; i < fan[1]; i++) {
        uint32_t corner = surface->corners.items[i];
        for (size_t k = 0; k < 3 && holds(surface->triangles + corner - corner % 3, source); k++) {
            uint32_t a = fw_surface_next_node(surface, corner, k);
            uint32_t b = fw_surface_next_node(surface, corner, k + 1);
            fw_vec3 first = fw_scale(beside_edge(p[a], p[b], fw_anchor_sample(source, p)), -1);
            fw_vec3 second = fw_vec(first.x + fw_distance(p[a], p[b]), first.y, 0);
            open_window(self, &(window){{a, b}, corner / 3, {first, second}, {first, second}});
        }
    }
}

/* The corner that faces the window from its far side, or FW_NONE. */
static uint32_t corner_beyond(const fw_surface *surface, const window *here) {
    const uint32_t *starts = surface->corners.starts;
    size_t end =
        starts[here->nodes[1] + 1] - starts[here->nodes[1]] < starts[here->nodes[0] + 1] - starts[here->nodes[0]];
    for (size_t i = starts[here->nodes[end]]; i < starts[here->nodes[end] + 1]; i++) {
        uint32_t corner = surface->corners.items[i];
        for (uint32_t step = 1; step < 3 && corner / 3 != here->triangle; step++)
            if (fw_surface_next_node(surface, corner, step) == here->nodes[1 - end])
                return corner - corner % 3 + (corner + 3 - step) % 3;
    }
    return FW_NONE;
}

size_t fw_find_visible_nodes(const fw_surface *surface, const fw_anchor *source, double radius,
                             fw_sighting sightings[FW_MAX_SIGHTINGS]) {
    view self;
    self.surface = surface;
    self.radius = radius;
    self.count = 0;
    open_first_windows(&self, source);
    const fw_vec3 *p = surface->positions;
    size_t seen = 0;
    for (size_t i = 0; i < self.count; i++) {
        const window *here = &self.windows[i];
        uint32_t corner = corner_beyond(surface, here);
        if (corner == FW_NONE)
            continue;
        uint32_t node = surface->triangles[corner];
        fw_vec3 place = beside_edge(p[here->nodes[0]], p[here->nodes[1]], p[node]);
        fw_vec3 along = fw_normalize(fw_sub(here->ends[1], here->ends[0]));
        fw_vec3 tip =
            fw_add_scaled(fw_add_scaled(here->ends[0], along, place.x), fw_vec(along.y, -along.x, 0), place.y);
        bool is_past_first = turn(here->bounds[0], tip) >= 0;
        bool is_before_second = turn(tip, here->bounds[1]) >= 0;
        if (is_past_first && is_before_second)
            sightings[seen++] = (fw_sighting){node, fw_length(tip)};
        if (is_past_first)
            open_window(&self, &(window){{here->nodes[0], node},
                                         corner / 3,
                                         {here->ends[0], tip},
                                         {here->bounds[0], is_before_second ? tip : here->bounds[1]}});
        if (is_before_second)
            open_window(&self, &(window){{node, here->nodes[1]},
                                         corner / 3,
                                         {tip, here->ends[1]},
                                         {is_past_first ? tip : here->bounds[0], here->bounds[1]}});
    }
    return seen;
}
