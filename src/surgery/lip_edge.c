#include "surgery/lip_edge.h"

/* The edge of the lips lies within this of their height, their corners and their depth. Deeper, it is a throat's. */
#define HEIGHT_REACH 0.25
#define CORNER_REACH 0.13
#define DEPTH_REACH 0.25
/* Of the mouth's width. */
#define LEAST_SPAN 0.5

typedef struct walker {
    const fw_sheet *sheet;
    fw_lists leaving; /* for each node, the corners from which an open edge leaves it */
    bool *is_walked;  /* for each corner */
} walker;

static uint32_t next_corner(uint32_t corner) {
    return corner - corner % 3 + (corner + 1) % 3;
}

static bool list_open_edges(fw_context *ctx, fw_arena *arena, walker *self) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *nodes = self->sheet->nodes;
    size_t count = 3 * self->sheet->triangle_count;
    uint64_t *keys = FW_NEW_UNSET(ctx, &scratch, uint64_t, count);
    for (uint32_t c = 0; keys && c < count; c++)
        keys[c] = fw_min_size(nodes[c], nodes[next_corner(c)]) << 32 | fw_max_size(nodes[c], nodes[next_corner(c)]);
    uint32_t *starts = keys ? fw_first_equal_keys(ctx, &scratch, keys, sizeof *keys, count) : NULL;
    for (uint32_t c = 0; starts && c < count; c++) {
        /* Scans have some triangles twice, and such a copy does not close an edge. */
        uint32_t first = starts[c];
        starts[c] = first == c ? nodes[c] : FW_NONE;
        if (nodes[next_corner(next_corner(first))] != nodes[next_corner(next_corner(c))])
            starts[first] = FW_NONE;
    }
    return starts && fw_lists_by_key(ctx, arena, starts, count, self->sheet->node_count, &self->leaving);
}

/* Lists the corners along open edges from one on. Returns how many, or 0 unless they come back to it. */
static size_t walk(const walker *self, uint32_t corner, uint32_t *loop) {
    size_t count = 0;
    uint32_t node = FW_NONE;
    while (corner != FW_NONE) {
        self->is_walked[corner] = true;
        loop[count++] = corner;
        node = self->sheet->nodes[next_corner(corner)];
        corner = FW_NONE;
        for (size_t i = self->leaving.starts[node]; i < self->leaving.starts[node + 1]; i++)
            corner = self->is_walked[self->leaving.items[i]] ? corner : self->leaving.items[i];
    }
    return node == self->sheet->nodes[loop[0]] ? count : 0;
}

/* 0 unless the loop lies at the lips. */
static double width_of(const fw_site *site, const fw_sheet *sheet, const uint32_t *loop, size_t count) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < count; i++)
        fw_box_include(&box, sheet->places[sheet->nodes[loop[i]]]);
    bool is_at_lips = box.min.y > -HEIGHT_REACH && box.max.y < HEIGHT_REACH && box.max.z > -DEPTH_REACH &&
                      box.min.x > site->line[0].x - CORNER_REACH &&
                      box.max.x < site->line[FW_LIP_LINE_POINTS - 1].x + CORNER_REACH;
    return count >= 4 && is_at_lips ? box.max.x - box.min.x : 0;
}

/* The skin lies to the left of its open edges, so the loop runs the right way round already. */
static void start_at_corner(const fw_sheet *sheet, const uint32_t *loop, fw_lip_edge *edge) {
    size_t first = 0, turn = 0;
    for (size_t i = 0; i < edge->count; i++)
        first = sheet->places[sheet->nodes[loop[i]]].x < sheet->places[sheet->nodes[loop[first]]].x ? i : first;
    for (size_t i = 0; i < edge->count; i++) {
        uint32_t corner = loop[(first + i) % edge->count];
        edge->nodes[i] = sheet->nodes[corner];
        edge->vertices[i] = sheet->vertices[corner];
        edge->places[i] = sheet->places[sheet->nodes[corner]];
        turn = edge->places[i].x > edge->places[turn].x ? i : turn;
    }

    /* As on an ellipse, which gives the corners more of the turn. */
    double right = edge->places[0].x, left = edge->places[turn].x;
    for (size_t i = 0; i < edge->count; i++) {
        double half = acos(fw_clamp(1 - 2 * (edge->places[i].x - right) / (left - right), -1, 1)) / (2 * M_PI);
        edge->turns[i] = fw_max(i <= turn ? half : 1 - half, i > 0 ? edge->turns[i - 1] : 0);
    }
}

bool fw_find_lip_edge(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_sheet *sheet, fw_lip_edge *edge) {
    FW_SCOPED_ARENA(scratch);
    walker self = {.sheet = sheet, .is_walked = FW_NEW(ctx, &scratch, bool, 3 * sheet->triangle_count)};
    if (!self.is_walked || !list_open_edges(ctx, &scratch, &self))
        return false;
    size_t open_count = self.leaving.starts[sheet->node_count];
    uint32_t *loops = FW_NEW_UNSET(ctx, &scratch, uint32_t, open_count);
    if (!loops)
        return false;

    *edge = (fw_lip_edge){0};
    const uint32_t *best = NULL;
    double widest = LEAST_SPAN * (site->line[FW_LIP_LINE_POINTS - 1].x - site->line[0].x);
    for (size_t i = 0; i < open_count; i++) {
        edge->is_cut_open |= sheet->vertices[self.leaving.items[i]] >= site->mesh->vertex_count;
        size_t count = self.is_walked[self.leaving.items[i]] ? 0 : walk(&self, self.leaving.items[i], loops);
        double width = width_of(site, sheet, loops, count);
        if (width > widest) {
            widest = width;
            best = loops;
            edge->count = count;
        }
        loops += count;
    }
    if (!best)
        return true;
    edge->nodes = FW_NEW_UNSET(ctx, arena, uint32_t, edge->count);
    edge->vertices = FW_NEW_UNSET(ctx, arena, uint32_t, edge->count);
    edge->places = FW_NEW_UNSET(ctx, arena, fw_vec3, edge->count);
    edge->turns = FW_NEW_UNSET(ctx, arena, double, edge->count);
    if (!edge->nodes || !edge->vertices || !edge->places || !edge->turns)
        return false;
    start_at_corner(sheet, best, edge);
    return true;
}

fw_mix fw_lip_edge_at(const fw_lip_edge *edge, double turn) {
    uint32_t from = 0;
    while (from + 1 < edge->count && edge->turns[from + 1] <= turn)
        from++;
    double next = from + 1 < edge->count ? edge->turns[from + 1] : 1;
    return (fw_mix){from, (uint32_t)((from + 1) % edge->count),
                    next > edge->turns[from] ? (turn - edge->turns[from]) / (next - edge->turns[from]) : 0};
}
