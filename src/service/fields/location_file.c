#include "service/fields/location_file.h"

#include "base/text.h"
#include "formats/lists/landmark_write.h"
#include "formats/lists/wrap_triples.h"
#include "formats/mesh_file.h"
#include "service/parts.h"

/* In place of an fw_landmark_format. */
#define FORMAT_UNSTATED (-1)

static bool check_index(fw_context *ctx, uint32_t index, size_t count, const char *thing, const char *things) {
    return index < count || fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "the %s is %u, but there are %zu %s, numbered from 0",
                                    thing, index, count, things);
}

static bool locate(fw_context *ctx, const fw_listed_landmark *landmark, const fw_list_rules *rules,
                   fw_location *location) {
    const fw_mesh *mesh = rules->mesh;
    if (landmark->goal_kind != FW_GOAL_NONE && !rules->allows_goals)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE,
                       "this list takes no target or displacement columns beside its points");
    if (landmark->kind == FW_LANDMARK_UNPLACED)
        return true;
    if (landmark->kind == FW_LANDMARK_POSITION) {
        location->position = landmark->point;
        return true;
    }
    if (!mesh)
        return fw_fail(ctx, FW_ERROR_INVALID_FILE, "this list takes x, y and z, not a place on a mesh");
    fw_anchor anchor = fw_vertex_anchor(landmark->index);
    if (landmark->kind == FW_LANDMARK_TRIANGLE) {
        if (!check_index(ctx, landmark->index, fw_mesh_triangle_count(mesh), "triangle", "triangles"))
            return false;
        fw_mesh_triangle(mesh, landmark->index, anchor.vertices);
        memcpy(anchor.weights, landmark->point.axis, sizeof anchor.weights);
    } else if (!check_index(ctx, landmark->index, mesh->vertex_count, "vertex", "vertices")) {
        return false;
    }
    *location = fw_anchored_location(mesh->positions, anchor);
    return true;
}

static bool make_list(fw_call *call, const fw_buffer *read, const fw_list_rules *rules, fw_location_list *list) {
    const fw_listed_landmark *landmarks = (const fw_listed_landmark *)(const void *)read->data;
    size_t count = read->size / sizeof *landmarks;
    if (count == 0)
        return fw_fail(call->ctx, FW_ERROR_INVALID_FILE,
                       "%s has no points; it must be JSON, a table of x y z or of vertex indices, or a MeshLab, Slicer "
                       "or Wrap file",
                       list->path.text);
    if (!fw_allocate_locations(call, count, list))
        return false;
    for (size_t i = 0; i < count; i++) {
        const fw_listed_landmark *landmark = &landmarks[i];
        list->labels[i] =
            (fw_label){landmark->name, landmark->goal_kind, landmark->goal, landmark->kind == FW_LANDMARK_UNPLACED};
        if (locate(call->ctx, landmark, rules, &list->locations[i]))
            continue;
        if (landmark->line > 0)
            fw_prefix_error(call->ctx, "line %zu", landmark->line);
        return fw_fail_within(call->ctx, "%s", fw_cite_location(list, i).text);
    }
    return true;
}

static bool is_file_object(const fw_json *value) {
    return cJSON_IsObject(value->node) && cJSON_IsString(fw_json_member(value, "file").node);
}

/* Replaces {"file", "format"} by the reference that it holds. */
static bool unwrap(fw_context *ctx, fw_json *value, int *stated) {
    fw_json reference = fw_json_member(value, "file");
    if (!fw_json_check_object(ctx, value, FW_WORDS("file", "format")) ||
        !fw_json_get_choice(ctx, value, "format", FW_LANDMARK_FORMAT_NAMES, stated))
        return false;
    if (!fw_is_part_reference(&reference))
        return fw_json_expected(ctx, &reference, "the name of a part, such as \"@points\"");
    value->node = reference.node;
    return true;
}

/* Parses the part that the value names. *text_part is that part if it is not JSON. */
static bool follow(fw_call *call, fw_json *value, int stated, const fw_part **text_part) {
    if (!fw_is_part_reference(value))
        return true;
    const fw_part *part = fw_referenced_part(call, value);
    if (!part)
        return false;
    bool is_json = stated == FORMAT_UNSTATED || stated == FW_LANDMARKS_SLICER
                       ? fw_json_is_container(part->content)
                       : stated == FW_LANDMARKS_JSON || stated == FW_LANDMARKS_WRAP;
    *text_part = is_json ? NULL : part;
    return !is_json || fw_resolve_json(call, value);
}

/* The reply of `landmarks` stands for the list in it. */
static void open_reply(fw_json *value) {
    fw_json list = cJSON_IsObject(value->node) ? fw_json_member(value, "landmarks") : (fw_json){0};
    if (cJSON_IsObject(fw_json_first_item(&list)))
        value->node = list.node;
}

static bool read_text(const fw_landmark_file *file, const fw_part *part, int stated) {
    fw_text_peek room;
    fw_bytes start = fw_part_text(part, &room);
    bool is_xml = stated == FORMAT_UNSTATED ? fw_starts_with(start, "<") : stated == FW_LANDMARKS_MESHLAB;
    return (is_xml ? fw_read_picked_points : fw_read_landmark_table)(file, part->content) ||
           fw_fail_within(file->ctx, "part %s", part->name);
}

static fw_triples_use use_of_triples(const fw_call *call, const fw_json *list, bool is_file) {
    bool are_targets = list->key && strcmp(list->key, "targets") == 0;
    return (fw_triples_use){.is_file = is_file,
                            .may_leave_mesh = are_targets && !fw_json_member(&call->fields, "reference").node};
}

bool fw_decode_location_file(fw_call *call, fw_json *value, const fw_list_rules *rules, fw_location_list *list) {
    FW_SCOPED_BUFFER(landmarks, call->ctx);
    fw_landmark_file file = {call->ctx,
                             call->arena,
                             rules->limit ? rules->limit : call->ctx->limits.landmarks,
                             rules->limit ? NULL : "max-landmarks",
                             !rules->allows_goals,
                             &landmarks,
                             rules->mesh && rules->mesh->file && fw_is_marked_ras(rules->mesh->file->bytes)};
    const fw_part *text_part = NULL;
    int stated = FORMAT_UNSTATED;
    bool is_file = fw_is_part_reference(value) || is_file_object(value);
    /* A part with nothing but one index in it has become a number. */
    for (size_t i = 0; cJSON_IsNumber(value->node) && value->parent == &call->fields && i < call->request->part_count;
         i++)
        if (strcmp(call->request->parts[i].name, value->key) == 0)
            text_part = &call->request->parts[i];
    if (!follow(call, value, stated, &text_part) ||
        (is_file_object(value) && (!unwrap(call->ctx, value, &stated) || !follow(call, value, stated, &text_part))))
        return false;

    open_reply(value);
    bool are_wrap_triples = false;
    if (stated == FORMAT_UNSTATED && !text_part && rules->mesh &&
        !fw_tell_wrap_triples(call->ctx, value, rules->mesh, use_of_triples(call, value, is_file), &are_wrap_triples))
        return false;
    bool is_read = false;
    if (text_part)
        is_read = read_text(&file, text_part, stated);
    else if (stated == FW_LANDMARKS_SLICER || (stated == FORMAT_UNSTATED && fw_is_slicer_markups(value)))
        is_read = fw_read_slicer_markups(&file, value);
    else if (stated == FW_LANDMARKS_WRAP || are_wrap_triples || (stated == FORMAT_UNSTATED && fw_is_wrap_points(value)))
        is_read = fw_read_wrap_points(&file, value);
    else
        return true;
    return is_read && make_list(call, &landmarks, rules, list);
}
