#include "formats/lists/wrap_triples.h"

#include "base/buffer.h"
#include "formats/lists/landmarks.h"
#include "mesh/location.h"

/* A position fits the mesh within this share of its diagonal. */
#define NEAR_MESH 0.05

/* Fewer positions than this can all have a whole x, and y and z from 0 to 1, by chance. */
#define TELLING_COUNT 3

static bool read_triple(const fw_json *item, fw_vec3 *triple) {
    if (fw_json_length(item) != 3)
        return false;
    FW_JSON_EACH (number, item)
        triple->axis[number.index] = cJSON_IsNumber(number.node) ? number.node->valuedouble : -1;
    return fw_could_be_wrap_triple(*triple);
}

bool fw_tell_wrap_triples(fw_context *ctx, const fw_json *list, const fw_mesh *mesh, fw_triples_use use,
                          bool *is_wrap) {
    FW_SCOPED_BUFFER(positions, ctx);
    double last_triangle = 0;
    bool has_fraction = false;
    *is_wrap = false;
    FW_JSON_EACH (item, list) {
        fw_location location = {0};
        if (cJSON_IsNull(item.node))
            continue;
        if (!read_triple(&item, &location.position))
            return true;
        fw_vec3 triple = location.position;
        last_triangle = fw_max(last_triangle, triple.x);
        has_fraction |= triple.y != floor(triple.y) || triple.z != floor(triple.z);
        fw_buffer_append(&positions, &location, sizeof location);
    }
    if (!fw_buffer_check(ctx, &positions))
        return false;

    /* Points on the plane x = 0 are common, and clicks that are all on the first triangle are not. */
    size_t triangle_count = fw_mesh_triangle_count(mesh);
    size_t count = positions.size / sizeof(fw_location);
    bool is_telling = has_fraction && count >= TELLING_COUNT;
    if (last_triangle == 0 || triangle_count == 0 || (!use.is_file && !is_telling))
        return true;

    /* Positions that are typed in whole numbers are common too, and clicks that all hit corners are not. */
    bool fits_as_wrap = last_triangle < (double)triangle_count;
    bool fits_as_positions =
        use.may_leave_mesh || fw_first_far_location(mesh, (const fw_location *)(const void *)positions.data, count,
                                                    NEAR_MESH * fw_box_diagonal(mesh->bounds)) == FW_NONE;
    if (fits_as_positions ? !fits_as_wrap || !has_fraction : !fits_as_wrap && !is_telling)
        return true;
    if (fits_as_positions && !use.is_file) {
        fw_warn(ctx, "ambiguous_landmarks",
                "%s was read as positions; if it is Wrap's [triangle, u, v], send it as {\"file\": \"@part\", "
                "\"format\": \"wrap\"}",
                fw_json_path_of(list).text);
        return true;
    }
    *is_wrap = fits_as_wrap && !fits_as_positions;
    if (*is_wrap)
        return true;
    return fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                   "%s could be positions [x, y, z] or Wrap's [triangle, u, v], and %s; say which with "
                   "{\"file\": \"@part\", \"format\": \"json\"} or \"wrap\"",
                   fw_json_path_of(list).text,
                   fits_as_wrap ? "both fit the mesh"
                                : "neither fits: the positions are far from the mesh, which has too few triangles");
}
