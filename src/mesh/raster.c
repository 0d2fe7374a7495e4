#include "mesh/raster.h"

/* Barycentric weights may be this far below 0, so that rounding leaves no pixel between two triangles. */
#define SEAM_TOLERANCE 1e-9
/* Depths are kept within this many radii, which a float holds. */
#define FARTHEST 1e30

enum {
    TRIANGLES_BETWEEN_CHECKS = 4096
};

fw_raster *fw_raster_create(fw_context *ctx, fw_arena *arena, size_t side) {
    fw_raster *raster = FW_NEW(ctx, arena, fw_raster, 1);
    if (!raster)
        return NULL;
    raster->side = side;
    raster->fragments = FW_NEW_UNSET(ctx, arena, fw_fragment, side * side);
    raster->depths = FW_NEW_UNSET(ctx, arena, float, side *side);
    return raster->fragments && raster->depths ? raster : NULL;
}

/* The whole numbers from `low` to `high` that are pixels, as a range that may be empty. */
typedef struct span {
    long begin, end;
} span;

static span pixels_between(double low, double high, size_t side) {
    double last = (double)side - 1;
    return (span){(long)side - (long)(last + 1 - fw_clamp(low, 0, last + 1)), (long)(fw_clamp(high, -1, last) + 1)};
}

static bool is_cut_out(const fw_painted_triangle *paint, const fw_fragment *fragment) {
    return paint && paint->swatch->cutoff > 0 && fw_paint_at(paint, fragment->weights).rgba[3] < paint->swatch->cutoff;
}

/* The corners are in pixels, whose middles are whole numbers. Each barycentric weight is an edge function (Pineda
 * 1988), and a row is solved for where all three are positive, so that a sliver costs no more than it covers. */
static void fill(fw_raster *raster, const fw_vec3 p[3], uint32_t triangle, const fw_painted_triangle *paint,
                 double front) {
    double left = fw_min(p[0].x, fw_min(p[1].x, p[2].x));
    double right = fw_max(p[0].x, fw_max(p[1].x, p[2].x));
    span columns = pixels_between(left, right, raster->side);
    span rows =
        pixels_between(fw_min(p[0].y, fw_min(p[1].y, p[2].y)), fw_max(p[0].y, fw_max(p[1].y, p[2].y)), raster->side);
    double area = fw_area_normal(p[0], p[1], p[2]).z;
    if (columns.begin >= columns.end || rows.begin >= rows.end || !isnormal(area))
        return;

    double per_column[3];
    double per_row[3];
    double columns_per_weight[3];
    for (size_t k = 0; k < 3; k++) {
        per_column[k] = (p[(k + 1) % 3].y - p[(k + 2) % 3].y) / area;
        per_row[k] = (p[(k + 2) % 3].x - p[(k + 1) % 3].x) / area;
        columns_per_weight[k] = 1 / per_column[k];
    }

    for (long y = rows.begin; y < rows.end; y++) {
        double at_zero[3];
        double low = left;
        double high = right;
        for (size_t k = 0; k < 3; k++) {
            at_zero[k] = per_row[k] * ((double)y - p[(k + 1) % 3].y) - per_column[k] * p[(k + 1) % 3].x;
            double crossing = -(at_zero[k] + SEAM_TOLERANCE) * columns_per_weight[k];
            low = per_column[k] > 0 ? fw_max(crossing, low) : low;
            high = per_column[k] < 0 ? fw_min(crossing, high) : high;
        }
        span run = pixels_between(low, high, raster->side);
        raster->effort += run.end > run.begin ? (size_t)(run.end - run.begin) : 1;
        for (long x = run.begin; x < run.end; x++) {
            size_t pixel = (size_t)y * raster->side + (size_t)x;
            double a = fw_clamp(at_zero[0] + per_column[0] * (double)x, 0, 1);
            double b = fw_clamp(at_zero[1] + per_column[1] * (double)x, 0, 1 - a);
            float z = (float)(a * p[0].z + b * p[1].z + (1 - a - b) * p[2].z);
            fw_fragment fragment = {triangle, {(float)a, (float)b, (float)(1 - a - b)}};
            if (z <= raster->depths[pixel] || z > front || is_cut_out(paint, &fragment))
                continue;
            raster->depths[pixel] = z;
            raster->fragments[pixel] = fragment;
        }
    }
}

bool fw_draw(fw_context *ctx, const fw_figure *figure, const fw_camera *camera, fw_raster *raster) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *places = FW_NEW_UNSET(ctx, &scratch, fw_vec3, figure->vertex_count);
    if (!places)
        return false;
    double half = (double)raster->side / 2;
    for (size_t v = 0; v < figure->vertex_count; v++) {
        fw_vec3 place = fw_to_view(camera, figure->positions[v]);
        places[v] =
            fw_vec((1 + place.x) * half - 0.5, (1 - place.y) * half - 0.5, fw_clamp(place.z, -FARTHEST, FARTHEST));
    }
    for (size_t pixel = 0; pixel < raster->side * raster->side; pixel++) {
        raster->fragments[pixel].triangle = FW_NONE;
        raster->depths[pixel] = -INFINITY;
    }

    raster->effort += figure->triangle_count;
    size_t most_effort = raster->effort + figure->triangle_count + FW_MAX_OVERDRAW * raster->side * raster->side;
    for (uint32_t t = 0; t < figure->triangle_count; t++) {
        const uint32_t *v = figure->triangles + 3 * (size_t)t;

        fill(raster, (fw_vec3[]){places[v[0]], places[v[1]], places[v[2]]}, t, figure->paint ? &figure->paint[t] : NULL,
             camera->front);
        if (raster->effort > most_effort)
            return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED,
                           "the mesh cannot be drawn: its triangles lie more than %d deep behind one another",
                           FW_MAX_OVERDRAW);
        if (t % TRIANGLES_BETWEEN_CHECKS == 0 && !fw_check_running(ctx))
            return false;
    }
    return true;
}
