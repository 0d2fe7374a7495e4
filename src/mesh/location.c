#include "mesh/location.h"

enum {
    MAX_DISTANCE_TESTS = 20000000,
    VERTEX_STRIDE = 61
};

double fw_closest_on_triangle(fw_vec3 p, fw_vec3 a, fw_vec3 b, fw_vec3 c, double weights[3]) {
    fw_vec3 ab = fw_sub(b, a);
    fw_vec3 ac = fw_sub(c, a);
    fw_vec3 ap = fw_sub(p, a);
    fw_vec3 normal = fw_cross(ab, ac);
    double area2 = fw_length2(normal);
    double toward_b = fw_dot(fw_cross(ap, ac), normal);
    double toward_c = fw_dot(fw_cross(ab, ap), normal);
    bool has_area = area2 > 1e-24 * fw_length2(ab) * fw_length2(ac);
    if (has_area && toward_b >= 0 && toward_c >= 0 && toward_b + toward_c <= area2) {
        weights[1] = toward_b / area2;
        weights[2] = toward_c / area2;
        weights[0] = 1 - weights[1] - weights[2];
        return fw_distance2(ap, fw_add_scaled(fw_scale(ab, weights[1]), ac, weights[2]));
    }

    /* Else it is on one of the edges that the point lies beyond. */
    const fw_vec3 corners[4] = {a, b, c, a};
    const bool is_within[3] = {toward_c >= 0, toward_b + toward_c <= area2, toward_b >= 0};
    double best = NAN;
    for (size_t i = 0; i < 3; i++) {
        if (has_area && is_within[i])
            continue;
        fw_vec3 edge = fw_sub(corners[i + 1], corners[i]);
        double length2 = fw_length2(edge);
        double along = length2 > 0 ? fw_clamp(fw_dot(fw_sub(p, corners[i]), edge) / length2, 0, 1) : 0;
        double distance2 = fw_distance2(p, fw_add_scaled(corners[i], edge, along));
        if (!(distance2 >= best)) {
            best = distance2;
            weights[i] = 1 - along;
            weights[(i + 1) % 3] = along;
            weights[(i + 2) % 3] = 0;
        }
    }
    return best;
}

static bool is_near_mesh(const fw_mesh *mesh, fw_vec3 p, double distance2, size_t *tests) {
    if (fw_box_distance2(&mesh->bounds, p) > distance2)
        return false;
    /* Strides reach every region early, since files list vertices region by region. */
    double nearest2 = INFINITY;
    for (size_t first = 0; first < VERTEX_STRIDE; first++) {
        for (size_t v = first; v < mesh->vertex_count; v += VERTEX_STRIDE, ++*tests) {
            nearest2 = fw_min(nearest2, fw_distance2(mesh->positions[v], p));
            if (nearest2 <= distance2)
                return true;
        }
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        fw_vec3 apex = mesh->positions[mesh->corners[mesh->face_starts[face]]];
        for (size_t c = mesh->face_starts[face] + 2; c < mesh->face_starts[face + 1]; c++, *tests += 10) {
            fw_vec3 left = mesh->positions[mesh->corners[c - 1]];
            fw_vec3 right = mesh->positions[mesh->corners[c]];
            /* In squares, no point of a triangle is nearer than its nearest corner by more than its size. */
            double size2 = fw_max(fw_distance2(apex, left), fw_distance2(apex, right));
            double weights[3];
            if (nearest2 - size2 <= distance2 && fw_closest_on_triangle(p, apex, left, right, weights) <= distance2)
                return true;
        }
    }
    return false;
}

uint32_t fw_first_far_location(const fw_mesh *mesh, const fw_location *locations, size_t count, double distance) {
    size_t tests = 0;
    for (size_t i = 0; i < count && tests < MAX_DISTANCE_TESTS; i++)
        if (!locations[i].is_anchored && !is_near_mesh(mesh, locations[i].position, distance * distance, &tests))
            return (uint32_t)i;
    return FW_NONE;
}
