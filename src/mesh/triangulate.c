#include "mesh/triangulate.h"

#include <stdlib.h>

/* Ear clipping can take cubic time, so a face gets only this many steps. */
enum {
    STEPS_PER_CORNER = 4096,
    MAX_STEPS = 40000000
};

/* A corner in the plane of its face, which runs anticlockwise there. */
typedef struct point {
    double x, y;
    uint32_t previous, next; /* FW_NONE once it is clipped */
} point;

/* A corner that is not convex. Only such a one can spoil an ear. */
typedef struct dent {
    double x;
    uint32_t index;
} dent;

typedef struct polygon {
    point *points;
    dent *dents; /* by rising x */
    size_t dent_count;
    uint32_t first_corner, count;
    int64_t steps_left;
} polygon;

static double turn(const point *a, const point *b, const point *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const point *a, const point *b) {
    return a->x == b->x && a->y == b->y;
}

static int compare_dents(const void *a, const void *b) {
    double difference = ((const dent *)a)->x - ((const dent *)b)->x;
    return (difference > 0) - (difference < 0);
}

/* Looks along the axis nearest to the normal, which keeps coordinates exact. */
static void flatten(polygon *self, const fw_mesh *mesh, const fw_vec3 *positions, size_t face) {
    fw_vec3 normal = fw_mesh_face_normal(mesh, positions, face);
    size_t up = fabs(normal.x) > fabs(normal.y) ? 0 : 1;
    up = fabs(normal.z) > fabs(normal.axis[up]) ? 2 : up;
    double side = normal.axis[up] < 0 ? -1 : 1;
    for (uint32_t i = 0; i < self->count; i++) {
        fw_vec3 p = positions[mesh->corners[self->first_corner + i]];
        self->points[i] = (point){p.axis[(up + 1) % 3], side * p.axis[(up + 2) % 3], i ? i - 1 : self->count - 1,
                                  i + 1 < self->count ? i + 1 : 0};
    }
}

/* True if a fan from the first corner never folds over, as for every convex face. */
static bool can_fan(const polygon *self) {
    for (uint32_t i = 2; i < self->count; i++)
        if (turn(&self->points[0], &self->points[i - 1], &self->points[i]) < 0)
            return false;
    return true;
}

static void find_dents(polygon *self) {
    self->dent_count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const point *p = &self->points[i];
        if (turn(&self->points[p->previous], p, &self->points[p->next]) <= 0)
            self->dents[self->dent_count++] = (dent){p->x, i};
    }
    qsort(self->dents, self->dent_count, sizeof *self->dents, compare_dents);
}

static size_t first_dent_from(const polygon *self, double x) {
    size_t low = 0;
    for (size_t high = self->dent_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (self->dents[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(polygon *self, const point *b) {
    const point *a = &self->points[b->previous];
    const point *c = &self->points[b->next];
    double area = turn(a, b, c);
    self->steps_left -= 8;
    if (area <= 0) /* a repeated corner or a spike has nothing to cover */
        return area == 0 && (b->x - a->x) * (c->x - b->x) + (b->y - a->y) * (c->y - b->y) <= 0;
    double right = fw_max(a->x, fw_max(b->x, c->x));
    size_t i = first_dent_from(self, fw_min(a->x, fw_min(b->x, c->x)));
    for (; i < self->dent_count && self->dents[i].x <= right; i++) {
        const point *p = &self->points[self->dents[i].index];
        self->steps_left--;
        /* The bridge to a hole passes through its ends twice. */
        if (p->next != FW_NONE && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static uint32_t *put_triangle(const polygon *self, uint32_t a, uint32_t b, uint32_t c, uint32_t *out) {
    *out++ = self->first_corner + a;
    *out++ = self->first_corner + b;
    *out++ = self->first_corner + c;
    return out;
}

/* Clips while it can, and leaves in *at a corner of what remains. */
static uint32_t *clip_ears(polygon *self, uint32_t *at, uint32_t *out) {
    find_dents(self);
    for (uint32_t misses = 0; self->count > 3 && misses < self->count && self->steps_left > 0;) {
        point *tip = &self->points[*at];
        if (!is_ear(self, tip)) {
            *at = tip->next;
            misses++;
            continue;
        }
        out = put_triangle(self, tip->previous, *at, tip->next, out);
        self->points[tip->previous].next = tip->next;
        self->points[tip->next].previous = tip->previous;
        *at = self->points[tip->next].next; /* skipping one keeps the triangles small */
        tip->next = tip->previous = FW_NONE;
        self->count--;
        misses = 0;
    }
    return out;
}

uint32_t *fw_triangulate(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions) {
    FW_SCOPED_ARENA(scratch);
    size_t largest = 0;
    for (size_t face = 0; face < mesh->face_count; face++)
        largest = fw_max_size(largest, mesh->face_starts[face + 1] - mesh->face_starts[face]);
    uint32_t *triangles = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * fw_mesh_triangle_count(mesh));
    polygon self = {.points = FW_NEW(ctx, &scratch, point, largest), .dents = FW_NEW(ctx, &scratch, dent, largest)};
    if (!triangles || !self.points || !self.dents)
        return NULL;
    uint32_t *out = triangles;
    for (size_t face = 0; face < mesh->face_count; face++) {
        self.first_corner = mesh->face_starts[face];
        self.count = mesh->face_starts[face + 1] - self.first_corner;
        if (self.count == 3) {
            out = put_triangle(&self, 0, 1, 2, out);
            continue;
        }
        self.steps_left = (int64_t)fw_min_size((size_t)STEPS_PER_CORNER * self.count, MAX_STEPS);
        flatten(&self, mesh, positions, face);
        uint32_t hub = 0;
        if (!can_fan(&self)) {
            if (!fw_check_running(ctx))
                return NULL;
            out = clip_ears(&self, &hub, out);
        }
        if (self.steps_left <= 0)
            fw_warn(ctx, "intricate_polygon",
                    "a polygon is too intricate to cut exactly, so its triangles may overlap");
        for (uint32_t b = self.points[hub].next; self.points[b].next != hub; b = self.points[b].next)
            out = put_triangle(&self, hub, b, self.points[b].next, out);
    }
    return triangles;
}
