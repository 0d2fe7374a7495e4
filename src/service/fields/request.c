#include "service/fields/request.h"

#include "base/text.h"
#include "ops/output.h"
#include "ops/pairing.h"
#include "service/fields/accept.h"
#include "service/fields/locations.h"
#include "service/fields/mesh.h"
#include "service/fields/names.h"
#include "service/fields/shapes.h"
#include "service/fields/weights.h"

static bool decode_flag(fw_context *ctx, const fw_json *value, bool *flag) {
    /* A parameter with no value, as in "?strict", is true. */
    const char *text = cJSON_GetStringValue(value->node);
    int word =
        text ? fw_find_word(FW_WORDS("false", "true", "0", "1", "no", "yes", "off", "on"), fw_bytes_of(text)) : -1;
    *flag = cJSON_IsTrue(value->node) || (text && !text[0]) || word % 2 == 1;
    return *flag || cJSON_IsFalse(value->node) || word >= 0 || fw_json_expected(ctx, value, "true or false");
}

static bool decode_choice(fw_call *call, const fw_field *field, void *request) {
    int choice = 0;
    if (!fw_json_get_choice(call->ctx, &call->fields, field->name, fw_field_choices(field).words, &choice)) {
        if (field->kind == FW_FIELD_FORMAT)
            call->ctx->error.code = FW_ERROR_UNKNOWN_FORMAT;
        return false;
    }
    fw_set_choice(field, request, (size_t)choice);
    return true;
}

static bool decode_typed(fw_call *call, const fw_field *field, const fw_json *value, void *request) {
    fw_context *ctx = call->ctx;
    void *member = fw_field_member(field, request);
    const char *text = NULL;
    switch (field->kind) {
    case FW_FIELD_NUMBER:
        return fw_json_number(ctx, value, field->low, field->high, member);
    case FW_FIELD_INTEGER:
        return fw_json_integer(ctx, value, (size_t)field->low, (size_t)field->high, member);
    case FW_FIELD_FLAG:
        return decode_flag(ctx, value, member);
    case FW_FIELD_TEXT:
        return fw_json_string(ctx, value, &text) && fw_set_text(ctx, field, request, text);
    default:
        return decode_choice(call, field, request);
    }
}

typedef struct decoding {
    fw_call *call;
    void *request;
    fw_field_list list;
    fw_location_list locations[FW_MAX_FIELDS]; /* for each list of landmarks, as its partner needs it */
} decoding;

static bool decode_landmarks(decoding *self, const fw_field *field, const fw_json *value, const fw_mesh *mesh) {
    fw_call *call = self->call;
    fw_location_list *own = &self->locations[field - self->list.rows];
    if (!fw_decode_locations(call, value, &(fw_list_rules){.mesh = mesh}, own))
        return false;

    /* Pairing may drop items from either list. Those with standard names are completed instead. */
    const fw_field *partner = field->partner ? fw_find_field(self->list.rows, field->partner) : NULL;
    fw_location_list *other = partner ? &self->locations[partner - self->list.rows] : NULL;
    if (!fw_as_landmarks(call, own, fw_field_member(field, self->request)))
        return false;
    if (!other || other->count == 0 ||
        (fw_has_standard_names(fw_field_member(field, self->request)) &&
         fw_has_standard_names(fw_field_member(partner, self->request))))
        return true;
    if (!(fw_pair_locations(call, other, own) && fw_as_landmarks(call, other, fw_field_member(partner, self->request))))
        return false;
    return fw_as_landmarks(call, own, fw_field_member(field, self->request));
}

/* What is about one of the request's meshes. */
static bool decode_dependent(decoding *self, const fw_field *field, const fw_json *value) {
    fw_call *call = self->call;
    void *member = fw_field_member(field, self->request);
    const fw_input_mesh *on = fw_field_mesh(self->list.rows, field, self->request);
    if (!on)
        return fw_fail(call->ctx, FW_ERROR_MISSING_FIELD, "%s is missing, and %s needs it",
                       field->on ? field->on : "mesh", field->name);
    if (field->kind == FW_FIELD_LANDMARKS)
        return decode_landmarks(self, field, value, on->mesh);
    if (field->kind == FW_FIELD_SHAPES)
        return fw_decode_expressions(call, value, on, member);
    return value->node ? fw_decode_weights(call, call->arena, value, on->mesh, on, member)
                       : fw_json_expected(call->ctx, value, "weights in any of their forms");
}

static bool decode_file(decoding *self, const fw_field *field, const fw_json *value) {
    void *member = fw_field_member(field, self->request);
    switch (field->kind) {
    case FW_FIELD_MESH:
        return (*(const fw_input_mesh **)member = fw_decode_mesh(self->call, value));
    case FW_FIELD_NAMES:
        return fw_decode_names(self->call, value, (size_t)field->high, member);
    case FW_FIELD_PAIRS:
        return fw_decode_name_pairs(self->call, value, (size_t)field->high, member);
    case FW_FIELD_LANDMARKS:
    case FW_FIELD_WEIGHTS:
    case FW_FIELD_SHAPES:
        return decode_dependent(self, field, value);
    default:
        return true;
    }
}

/* Without a `format`, Accept chooses, and else the table's default or the mesh. */
static bool settle_format(decoding *self, const fw_field *field) {
    _Static_assert(offsetof(fw_output, format) == 0, "a format's member is the start of its output");
    fw_output *output = fw_field_member(field, self->request);
    fw_result_kind kind = field->formats;
    if (kind == FW_RESULT_MESH_OR_SHAPES)
        kind = fw_json_member(&self->call->fields, "after").node ? FW_RESULT_MESH : FW_RESULT_SHAPES;
    if (!output->format.info)
        output->format = fw_default_format(fw_field_mesh(self->list.rows, field, self->request)->mesh,
                                           output->as_shape || kind != FW_RESULT_MESH);
    return fw_follow_accept(self->call, kind, &output->format) && fw_check_output(self->call->ctx, output);
}

bool fw_decode_table(fw_call *call, const fw_field *table, void *request) {
    decoding self = {.call = call, .request = request};
    fw_list_fields(table, &self.list);
    fw_set_defaults(self.list.rows, request);

    /* Typed values come first, so that a slip in one is told before any file is parsed. */
    for (int is_typed = 1; is_typed >= 0; is_typed--) {
        for (const fw_field *field = self.list.rows; field->name; field++) {
            fw_json value = fw_json_member(&call->fields, field->name);
            if (fw_field_is_typed(field) != is_typed || !(value.node || field->is_required))
                continue;
            if (!(is_typed ? decode_typed(call, field, &value, request) : decode_file(&self, field, &value)))
                return false;
        }
    }
    const fw_field *format = fw_find_field(self.list.rows, "format");
    return !format || format->kind != FW_FIELD_FORMAT || settle_format(&self, format);
}

bool fw_decode_request(fw_call *call, void *request) {
    return fw_decode_table(call, call->table, request);
}
