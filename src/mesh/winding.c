#include "mesh/winding.h"

#include "base/classes.h"

/* An edge is not followed from a vertex with more triangles than this, which bounds the work. */
enum {
    MAX_FAN = 64
};

typedef struct walk {
    const uint32_t *triangles;
    fw_lists corners;
    uint32_t *queue;
    size_t queued;
    signed char *sides; /* 1 as the first triangle of the sheet, -1 turned over, 0 not reached */
} walk;

static uint32_t vertex_after(const walk *self, size_t corner, size_t step) {
    return self->triangles[corner - corner % 3 + (corner + step) % 3];
}

/* Reaches the triangle across the edge that starts at a corner, if there is exactly one. */
static void cross_edge(walk *self, uint32_t corner) {
    uint32_t from = self->triangles[corner];
    uint32_t to = vertex_after(self, corner, 1);
    if (self->corners.starts[from + 1] - self->corners.starts[from] > MAX_FAN)
        return;
    size_t found = 0;
    uint32_t across = 0;
    for (size_t i = self->corners.starts[from]; i < self->corners.starts[from + 1]; i++) {
        uint32_t other = self->corners.items[i];
        if (other != corner && (vertex_after(self, other, 1) == to || vertex_after(self, other, 2) == to)) {
            across = other;
            found++;
        }
    }
    if (found != 1 || self->sides[across / 3])
        return;
    self->sides[across / 3] = (signed char)(self->sides[corner / 3] * (vertex_after(self, across, 2) == to ? 1 : -1));
    self->queue[self->queued++] = across / 3;
}

static bool walk_sheet(fw_context *ctx, walk *self, uint32_t first) {
    long balance = 0;
    self->queue[0] = first;
    self->queued = 1;
    self->sides[first] = 1;
    for (size_t next = 0; next < self->queued; next++) {
        if (!fw_check_running_at(ctx, next))
            return false;
        balance += self->sides[self->queue[next]];
        for (uint32_t k = 0; k < 3; k++)
            cross_edge(self, 3 * self->queue[next] + k);
    }
    for (size_t i = 0; balance < 0 && i < self->queued; i++)
        self->sides[self->queue[i]] = (signed char)-self->sides[self->queue[i]];
    return true;
}

bool fw_wind_alike(fw_context *ctx, uint32_t *triangles, size_t triangle_count, size_t vertex_count) {
    FW_SCOPED_ARENA(scratch);
    walk self = {.triangles = triangles,
                 .queue = FW_NEW_UNSET(ctx, &scratch, uint32_t, triangle_count),
                 .sides = FW_NEW(ctx, &scratch, signed char, triangle_count)};
    if (!self.queue || !self.sides ||
        !fw_lists_by_key(ctx, &scratch, triangles, 3 * triangle_count, vertex_count, &self.corners))
        return false;
    for (uint32_t t = 0; t < triangle_count; t++)
        if (!fw_check_running_at(ctx, t) || (!self.sides[t] && !walk_sheet(ctx, &self, t)))
            return false;
    for (size_t t = 0; t < triangle_count; t++) {
        if (self.sides[t] < 0) {
            uint32_t second = triangles[3 * t + 1];
            triangles[3 * t + 1] = triangles[3 * t + 2];
            triangles[3 * t + 2] = second;
        }
    }
    return true;
}
