#include "anatomy/anatomy.h"

double fw_expressiveness(fw_vec3 place) {
    double before_ears = fw_smoothstep((place.z + 1) / 0.25);
    double below_ears = fw_smoothstep((-0.2 - place.y) / 0.3) * fw_smoothstep((place.z + 1.7) / 0.3);
    return fw_max(before_ears, below_ears) * fw_smoothstep((1.15 - place.y) / 0.3) *
           fw_smoothstep((place.y + 3) / 0.5) * fw_smoothstep((1.5 - fabs(place.x)) / 0.3);
}

fw_box fw_box_in_face(const fw_anatomy *anatomy, size_t piece) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < fw_piece_size(anatomy->pieces, piece); i++)
        fw_box_include(&box, fw_place_of_node(anatomy, fw_piece_nodes(anatomy->pieces, piece)[i]));
    return box;
}

fw_box fw_box_of_tongue(const fw_anatomy *anatomy) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < anatomy->tongue.count; i++)
        fw_box_include(&box, fw_place_of_node(anatomy, anatomy->tongue.nodes[i]));
    return box;
}

bool fw_faces_outward(const fw_anatomy *anatomy, size_t node) {
    fw_vec3 normal = fw_outward_normal(anatomy->pieces, node);
    fw_vec3 start = fw_add_scaled(anatomy->surface->positions[node], normal, 0.002 * anatomy->size);
    fw_ray_hit hit = fw_bvh_cast(anatomy->surface->bvh, start, normal);
    return hit.distance > 0.5 * anatomy->size ||
           fw_kind_of_node(anatomy->pieces, hit.anchor.vertices[0]) == FW_PIECE_COVERING ||
           fw_kind_of_node(anatomy->pieces, hit.anchor.vertices[0]) == FW_PIECE_HEADWEAR;
}
