/* The nodes that a straight line along the surface reaches from a point, found by unfolding triangles into a plane. */
#ifndef FW_MESH_SIGHT_H
#define FW_MESH_SIGHT_H

#include "mesh/surface.h"

#define FW_MAX_SIGHTINGS 256

typedef struct fw_sighting {
    uint32_t node;
    double distance;
} fw_sighting;

/* Looks across the edges within the radius, nearest triangles first, and returns how many nodes it saw. */
size_t fw_find_visible_nodes(const fw_surface *surface, const fw_anchor *source, double radius,
                             fw_sighting sightings[FW_MAX_SIGHTINGS]);

#endif
