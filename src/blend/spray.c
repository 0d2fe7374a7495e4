#include "blend/spray.h"

#include "mesh/geodesic.h"

/* A position goes to the skin under a growth, unless that is farther than this share of the radius. */
#define SKIN_PREFERENCE 0.5

typedef struct canvas {
    const fw_surface *surface;
    const fw_growths *growths;
    fw_geodesic *search;
    double *weights; /* one a node */
    double *painted; /* the new weights of the reached nodes, since smoothing must read the old ones */
    double *taken;   /* for each node of a growth, the weight that it has taken from the skin so far */
    double ceiling;  /* the highest of the strokes so far, which a growth's own paint and the skin's keep to together */
} canvas;

static fw_vec3 mirrored_direction(fw_vec3 v, const fw_mirror *mirror) {
    return fw_add_scaled(v, mirror->normal, -2 * fw_dot(v, mirror->normal));
}

static fw_vec3 mirrored(fw_vec3 point, const fw_mirror *mirror) {
    return fw_add_scaled(point, mirror->normal, -2 * fw_dot(fw_sub(point, mirror->origin), mirror->normal));
}

typedef struct aim {
    const canvas *canvas;
    double radius;
    bool prefers_skin;
    fw_vec3 normal; /* may be zero */
} aim;

static double penalty_for_missing(const void *argument, const fw_match *candidate) {
    const aim *self = argument;
    double agreement = fw_dot(self->normal, fw_anchor_sample(&candidate->anchor, self->canvas->surface->normals));
    bool is_in_the_way = self->prefers_skin && self->canvas->growths->is_growth[candidate->anchor.vertices[0]];
    return self->radius * self->radius * (fw_max(0, -agreement) + is_in_the_way * SKIN_PREFERENCE * SKIN_PREFERENCE);
}

static fw_anchor hit(const aim *self, fw_vec3 point) {
    return fw_bvh_search(self->canvas->surface->bvh, &(fw_query){point, INFINITY, penalty_for_missing, self}).anchor;
}

/* No face is quite symmetric, and the nearest point to one lip's mirror image may be on the other lip. */
static fw_anchor mirror_anchor(const canvas *self, const fw_anchor *anchor, const fw_stroke *stroke) {
    aim image = {self, stroke->radius, !self->growths->is_growth[anchor->vertices[0]],
                 mirrored_direction(fw_anchor_sample(anchor, self->surface->normals), &stroke->mirror)};
    return hit(&image, mirrored(fw_anchor_sample(anchor, self->surface->positions), &stroke->mirror));
}

static void take_paint_from_skin(const canvas *self) {
    for (size_t i = 0; i < self->growths->count; i++) {
        const fw_growth *growth = &self->growths->items[i];
        double weight = 0;
        for (size_t k = 0; k < 3; k++)
            weight += growth->root.weights[k] * self->weights[growth->root.vertices[k]];
        double *own = &self->weights[growth->node];
        *own = growth->is_skin ? (fabs(weight) > fabs(*own) ? weight : *own) : *own + weight - self->taken[i];
        *own = fw_min(*own, self->ceiling);
        self->taken[i] = weight;
    }
}

static void reach_in_straight_lines(fw_geodesic *search, fw_vec3 centre, const fw_stroke *stroke) {
    fw_vec3 image = mirrored(centre, &stroke->mirror);
    search->reached_count = 0;
    for (uint32_t node = 0; node < search->surface->node_count; node++) {
        fw_vec3 p = search->surface->positions[node];
        search->distances[node] = sqrt(fw_min(fw_distance2(p, centre), fw_distance2(p, image)));
        if (search->distances[node] < stroke->radius)
            search->reached[search->reached_count++] = node;
    }
}

static void reach(const canvas *self, const fw_location *point, const fw_stroke *stroke) {
    if (self->surface->triangle_count == 0) {
        reach_in_straight_lines(self->search, point->position, stroke);
        return;
    }
    fw_anchor centres[2] = {
        point->is_anchored
            ? fw_surface_anchor(self->surface, point)
            : hit(&(aim){.canvas = self, .radius = stroke->radius, .prefers_skin = true}, point->position)};
    if (stroke->mode != FW_SPRAY_ADD && self->growths->is_growth[centres[0].vertices[0]])
        take_paint_from_skin(self);
    bool is_mirrored = fw_length(stroke->mirror.normal) > 0;
    if (is_mirrored)
        centres[1] = mirror_anchor(self, &centres[0], stroke);
    fw_geodesic_search(self->search, centres, is_mirrored ? 2 : 1, stroke->radius);
}

static double neighbours_mean(const canvas *self, uint32_t node) {
    const fw_lists *corners = &self->surface->corners;
    double sum = 0;
    size_t count = 0;
    for (size_t i = corners->starts[node]; i < corners->starts[node + 1]; i++, count += 2)
        sum += self->weights[fw_surface_next_node(self->surface, corners->items[i], 1)] +
               self->weights[fw_surface_next_node(self->surface, corners->items[i], 2)];
    return count ? sum / (double)count : self->weights[node];
}

static double ceiling_of(const fw_stroke *stroke) {
    return stroke->ceiling > 0 ? stroke->ceiling : INFINITY;
}

static double paint(const canvas *self, uint32_t node, const fw_stroke *stroke, double amount) {
    double weight = self->weights[node];
    switch (stroke->mode) {
    case FW_SPRAY_ERASE:
        return copysign(fw_max(0, fabs(weight) - fabs(amount)), weight);
    case FW_SPRAY_SMOOTH:
        return weight + fw_min(1, fabs(amount)) * (neighbours_mean(self, node) - weight);
    default:
        return fw_min(weight + amount, fw_max(weight, ceiling_of(stroke)));
    }
}

static void puff(const canvas *self, const fw_location *point, const fw_stroke *stroke) {
    const fw_geodesic *search = self->search;
    reach(self, point, stroke);
    for (size_t i = 0; i < search->reached_count; i++) {
        double falloff = fw_smoothstep(1 - search->distances[search->reached[i]] / stroke->radius);
        self->painted[i] = paint(self, search->reached[i], stroke, stroke->flow * falloff);
    }
    for (size_t i = 0; i < search->reached_count; i++)
        self->weights[search->reached[i]] = self->painted[i];
}

bool fw_spray(fw_context *ctx, const fw_surface *surface, const fw_growths *growths, const fw_stroke *strokes,
              size_t stroke_count, double *weights) {
    FW_SCOPED_ARENA(scratch);
    canvas self = {surface,
                   growths,
                   fw_geodesic_create(ctx, &scratch, surface),
                   FW_NEW(ctx, &scratch, double, surface->node_count),
                   FW_NEW_UNSET(ctx, &scratch, double, surface->node_count),
                   FW_NEW(ctx, &scratch, double, growths->count),
                   0};
    if (!self.search || !self.weights || !self.painted || !self.taken)
        return false;
    self.search->crosses_slivers = true;
    for (const fw_stroke *stroke = strokes; stroke < strokes + stroke_count; stroke++) {
        if (stroke->mode == FW_SPRAY_ADD)
            self.ceiling = fw_max(self.ceiling, ceiling_of(stroke));
        for (size_t i = 0; i < stroke->point_count; i++) {
            puff(&self, &stroke->points[i], stroke);
            if (!fw_buffer_check(ctx, &self.search->front) || !fw_check_running(ctx))
                return false;
        }
    }
    take_paint_from_skin(&self);
    for (size_t v = 0; v < surface->vertex_count; v++)
        weights[v] = self.weights[surface->node_of_vertex[v]];
    return true;
}
