/* The edge is a closed curve, so its motion is a Fourier series in the turn. The cosines move both lips alike, and the
 * sines part them, by nothing at the corners. The first terms are kept, and the skin follows as an elastic sheet. */
#include "surgery/lips.h"

#define BAND_WIDTH 0.09
/* Over which motions are smoothed at the edge. It falls to nothing across the band. */
#define SMOOTHING_LENGTH 0.03
#define FIRM_PULL 1e6
/* Lips that part by less than the first of these stay shut. From the second on, they part fully. */
#define LEAST_PARTING 0.012
#define SURE_PARTING 0.024

enum {
    SAMPLES = 64,
    TERMS = 5
};

static double distance_to_edge(const fw_vec3 samples[SAMPLES], fw_vec3 place) {
    double least = INFINITY;
    for (size_t i = 0; i < SAMPLES; i++)
        least = fw_min(least, fw_distance2(samples[i], place));
    return sqrt(least);
}

static bool list_vertices(fw_context *ctx, fw_arena *arena, const fw_sheet *sheet, const fw_lip_edge *edge,
                          fw_lips *lips) {
    FW_SCOPED_ARENA(scratch);
    size_t count = 3 * sheet->triangle_count;
    const uint32_t *first = fw_first_equal_keys(ctx, &scratch, sheet->vertices, sizeof *sheet->vertices, count);
    size_t most = 0;
    for (size_t c = 0; first && c < count; c++)
        most += first[c] == c && lips->band.place_of_node[sheet->nodes[c]] != FW_NONE;
    lips->vertices = FW_NEW_UNSET(ctx, arena, uint32_t, most);
    lips->nodes = FW_NEW_UNSET(ctx, arena, uint32_t, most);
    lips->edge_nodes = FW_NEW_UNSET(ctx, arena, uint32_t, edge->count);
    if (!first || !lips->vertices || !lips->nodes || !lips->edge_nodes)
        return false;
    for (size_t c = 0; c < count; c++) {
        if (first[c] == c && lips->band.place_of_node[sheet->nodes[c]] != FW_NONE) {
            lips->vertices[lips->vertex_count] = sheet->vertices[c];
            lips->nodes[lips->vertex_count++] = lips->band.place_of_node[sheet->nodes[c]];
        }
    }
    for (size_t i = 0; i < edge->count; i++)
        lips->edge_nodes[i] = lips->band.place_of_node[edge->nodes[i]];
    return true;
}

bool fw_prepare_lips(fw_context *ctx, fw_arena *arena, const fw_sheet *sheet, const fw_lip_edge *edge, fw_lips *lips) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = fw_mix_vectors(edge->places, fw_lip_edge_at(edge, (double)i / SAMPLES));
    bool *is_near = FW_NEW(ctx, &scratch, bool, sheet->node_count);
    if (!is_near)
        return false;
    for (size_t n = 0; n < sheet->node_count; n++)
        is_near[n] = distance_to_edge(samples, sheet->places[n]) < BAND_WIDTH;
    for (size_t i = 0; i < edge->count; i++)
        is_near[edge->nodes[i]] = true;

    fw_surface whole = {.node_count = sheet->node_count,
                        .positions = (fw_vec3 *)sheet->places,
                        .triangle_count = sheet->triangle_count,
                        .triangles = (uint32_t *)sheet->nodes};
    *lips = (fw_lips){0};
    const fw_surface *band = &lips->band.surface;
    if (!fw_surface_cut(ctx, arena, &whole, is_near, &lips->band) || !list_vertices(ctx, arena, sheet, edge, lips))
        return false;
    double *pulls = FW_NEW_UNSET(ctx, arena, double, band->node_count);
    if (!pulls)
        return false;
    for (size_t n = 0; n < band->node_count; n++) {
        double length = SMOOTHING_LENGTH * fw_ramp(distance_to_edge(samples, band->positions[n]), BAND_WIDTH, 0);
        pulls[n] = band->areas[n] > 0 && length > 0 ? fw_min(band->areas[n] / (length * length), FIRM_PULL) : FIRM_PULL;
    }
    for (size_t i = 0; i < edge->count; i++)
        pulls[lips->edge_nodes[i]] = FIRM_PULL;
    return fw_laplacian_create(ctx, arena, band, pulls, &lips->laplacian);
}

static void even_out_edge(const fw_lips *lips, const fw_lip_edge *edge, double unit, fw_vec3 *motions) {
    fw_vec3 cosines[TERMS] = {0}, sines[TERMS] = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        fw_mix at = fw_lip_edge_at(edge, (double)i / SAMPLES);
        fw_vec3 motion =
            fw_mix_vectors(motions, (fw_mix){lips->edge_nodes[at.from], lips->edge_nodes[at.to], at.share});
        for (size_t k = 0; k < TERMS; k++) {
            double angle = 2 * M_PI * (double)(k * i) / SAMPLES, weight = (k ? 2.0 : 1.0) / SAMPLES;
            cosines[k] = fw_add_scaled(cosines[k], motion, weight * cos(angle));
            sines[k] = fw_add_scaled(sines[k], motion, weight * sin(angle));
        }
    }

    double parting = 2 * hypot(fw_length(sines[1]), fw_length(sines[2])) / unit;
    double kept = fw_ramp(parting, LEAST_PARTING, SURE_PARTING);
    for (size_t i = 0; i < edge->count; i++) {
        fw_vec3 motion = {0};
        for (size_t k = 0; k < TERMS; k++) {
            double angle = 2 * M_PI * (double)k * edge->turns[i];
            motion = fw_add_scaled(fw_add_scaled(motion, cosines[k], cos(angle)), sines[k], kept * sin(angle));
        }
        motions[lips->edge_nodes[i]] = motion;
    }
}

bool fw_even_out_lips(fw_context *ctx, const fw_lips *lips, const fw_lip_edge *edge, const uint32_t *places,
                      double unit, fw_vec3 *deltas) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *motions = FW_NEW(ctx, &scratch, fw_vec3, lips->band.surface.node_count);
    if (!motions)
        return false;
    for (size_t i = 0; i < lips->vertex_count; i++)
        motions[lips->nodes[i]] = deltas[places[lips->vertices[i]]];
    bool moves = false;
    for (size_t i = 0; i < edge->count; i++)
        moves |= !fw_is_zero(motions[lips->edge_nodes[i]]);
    if (!moves)
        return true;

    even_out_edge(lips, edge, unit, motions);
    fw_laplacian_smooth(&lips->laplacian, motions);
    for (size_t i = 0; i < lips->vertex_count; i++)
        deltas[places[lips->vertices[i]]] = motions[lips->nodes[i]];
    return true;
}
