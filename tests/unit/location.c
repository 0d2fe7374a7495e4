#include "mesh/location.h"

#include "support.h"

/* Over the inside of a flat quad, the distance is the height, however far the nearest vertex is. */
TEST(a_location_is_far_by_its_distance_from_the_faces) {
    const fw_mesh *slab = mesh_from_obj(ctx, arena, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 9 9 9\nf 1 2 3 4\n");
    for (int i = 0; i < 2000; i++) {
        double height = random_between(0, 0.4);
        fw_location location = {.position = fw_vec(random_between(0, 1), random_between(0, 1), height)};
        EXPECT(fw_first_far_location(slab, &location, 1, 0.2) == (height > 0.2 ? 0 : FW_NONE));
    }
}
