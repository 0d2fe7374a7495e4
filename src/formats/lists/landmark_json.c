/* The JSON that Slicer and Wrap save. */
#include "base/text.h"
#include "formats/lists/landmarks.h"

/* How far rounding may put a point outside its triangle. */
#define BARYCENTRIC_SLACK 0.001

/* Slicer's mark is in a mesh's first lines. */
#define MESH_HEADER_SIZE FW_KIB

static bool add_named(const fw_landmark_file *file, fw_listed_landmark *landmark, const char *name) {
    if (name && name[0] && !(landmark->name = fw_copy_name(file->ctx, file->arena, fw_bytes_of(name))))
        return false;
    return fw_add_landmark(file, landmark);
}

bool fw_is_marked_ras(fw_bytes mesh_file) {
    return mesh_file.size > 0 &&
           fw_contains((fw_bytes){mesh_file.data, fw_min_size(mesh_file.size, MESH_HEADER_SIZE)}, "SPACE=RAS");
}

bool fw_is_slicer_markups(const fw_json *root) {
    return cJSON_IsObject(root->node) && fw_json_member(root, "markups").node;
}

static bool read_control_point(const fw_landmark_file *file, const fw_json *object, fw_space space) {
    fw_context *ctx = file->ctx;
    fw_json position = fw_json_member(object, "position");
    fw_listed_landmark landmark = {0};
    const char *name = NULL;
    const char *status = position.node ? "defined" : "undefined";
    if (!cJSON_IsObject(object->node))
        return fw_json_expected(ctx, object, "an object");
    if (!fw_json_get_string(ctx, object, "label", &name) || !fw_json_get_string(ctx, object, "positionStatus", &status))
        return false;
    if (strcmp(status, "defined") == 0) {
        if (!fw_json_point(ctx, &position, &landmark.point))
            return false;
        landmark.kind = FW_LANDMARK_POSITION;
        landmark.point = fw_to_mesh_space(file, space, landmark.point);
    }
    return add_named(file, &landmark, name);
}

bool fw_read_slicer_markups(const fw_landmark_file *file, const fw_json *root) {
    fw_json markups = fw_json_member(root, "markups");
    if (!cJSON_IsArray(markups.node))
        return fw_json_expected(file->ctx, &markups, "an array of Slicer markups");
    FW_JSON_EACH (markup, &markups) {
        fw_json points = fw_json_member(&markup, "controlPoints");
        int system = 0;
        if (!fw_json_get_choice(file->ctx, &markup, "coordinateSystem", FW_WORDS("LPS", "RAS"), &system))
            return false;
        FW_JSON_EACH (point, &points)
            if (!read_control_point(file, &point, system == 1 ? FW_SPACE_RAS : FW_SPACE_LPS))
                return false;
    }
    return true;
}

bool fw_could_be_wrap_triple(fw_vec3 triple) {
    return triple.x >= 0 && triple.x < FW_NONE && triple.x == floor(triple.x) &&
           fw_min(fw_min(triple.y, triple.z), 1 - triple.y - triple.z) >= -BARYCENTRIC_SLACK;
}

static bool has_coordinates(const cJSON *node) {
    return cJSON_IsObject(node) && cJSON_GetObjectItemCaseSensitive(node, "x");
}

bool fw_is_wrap_points(const fw_json *root) {
    const cJSON *first = root->node ? root->node->child : NULL;
    while (first && cJSON_IsNull(first))
        first = first->next;
    if (!first)
        return false;
    return has_coordinates(first) || (cJSON_IsObject(root->node) && cJSON_IsArray(first) &&
                                      cJSON_IsNumber(first->child) && cJSON_GetArraySize(first) == 3);
}

static bool read_coordinates(fw_context *ctx, const fw_json *object, fw_listed_landmark *landmark, const char **name) {
    const char *const *keys = FW_WORDS("x", "y", "z", "name");
    landmark->kind = FW_LANDMARK_POSITION;
    for (size_t k = 0; k < 3; k++) {
        fw_json coordinate = fw_json_member(object, keys[k]);
        if (!fw_json_number(ctx, &coordinate, -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &landmark->point.axis[k]))
            return false;
    }
    return fw_json_check_object(ctx, object, keys) && fw_json_get_string(ctx, object, "name", name);
}

static bool read_triple(fw_context *ctx, const fw_json *array, fw_listed_landmark *landmark) {
    fw_vec3 triple;
    if (!fw_json_point(ctx, array, &triple))
        return false;
    if (!fw_could_be_wrap_triple(triple))
        return fw_json_expected(ctx, array,
                                "Wrap's [triangle, u, v]: an index, and two shares that add up to 1 or less");
    landmark->kind = FW_LANDMARK_TRIANGLE;
    landmark->index = (uint32_t)triple.x;
    landmark->point = fw_vec(triple.y, triple.z, 1 - triple.y - triple.z);
    return true;
}

bool fw_read_wrap_points(const fw_landmark_file *file, const fw_json *root) {
    size_t index = 0;
    for (const cJSON *node = root->node->child; node; node = node->next) {
        fw_json item = {node, root, node->string, index++};
        fw_listed_landmark landmark = {0};
        const char *name = node->string;
        bool is_read =
            cJSON_IsNull(node) || (cJSON_IsObject(node) ? read_coordinates(file->ctx, &item, &landmark, &name)
                                                        : read_triple(file->ctx, &item, &landmark));
        if (!is_read || !add_named(file, &landmark, name))
            return false;
    }
    return true;
}
