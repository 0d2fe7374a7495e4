#include "service/output.h"

#include <strings.h>

#include "base/text.h"
#include "formats/json_writer.h"
#include "mesh/damage.h"
#include "mesh/motion.h"

/* Proxies commonly allow 4 KiB for all of a reply's headers. */
#define MAX_SUMMARY_SIZE 2000

enum {
    MAX_FORMAT_CHOICES = 16
};

static double quality_of(fw_bytes parameters) {
    double quality = 1;
    while (parameters.size > 0) {
        fw_bytes value = fw_next_piece(&parameters, ';');
        if (fw_equals_ignoring_case(fw_trim(fw_next_piece(&value, '=')), "q"))
            fw_parse_whole_double(fw_trim(value), &quality);
    }
    return quality;
}

/* `range` is a media type, or has a star for its second half. */
static bool is_in_range(const char *media_type, fw_bytes range) {
    bool is_family = range.size > 2 && range.data[range.size - 1] == '*';
    return is_family ? strncasecmp(media_type, range.data, range.size - 1) == 0
                     : fw_equals_ignoring_case(range, media_type);
}

static bool choose_by_accept(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice) {
    size_t otherwise = *choice;
    double best = 0;
    for (fw_bytes rest = fw_bytes_of(call->request->accept); rest.size > 0;) {
        fw_bytes parameters = fw_next_piece(&rest, ',');
        fw_bytes range = fw_trim(fw_next_piece(&parameters, ';'));
        double quality = quality_of(parameters);
        for (size_t i = 0; i < count; i++) {
            if (is_in_range(formats[i]->media_type, range) && quality > 0 &&
                (quality > best || (quality == best && i == otherwise && range.data[range.size - 1] == '*'))) {
                best = quality;
                *choice = i;
            }
        }
    }
    if (best > 0)
        return true;
    char list[256] = "";
    for (size_t i = 0; i < count; i++)
        fw_list_append(list, sizeof list, formats[i]->media_type);
    return fw_fail(call->ctx, FW_ERROR_NOT_ACCEPTABLE, "Accept allows none of %s", list);
}

bool fw_choose_format(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice) {
    const char *names[MAX_FORMAT_CHOICES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        names[i] = formats[i]->name;
    int named = -1;
    if (!fw_json_get_choice(call->ctx, &call->fields, "format", names, &named))
        return fw_fail(call->ctx, FW_ERROR_UNKNOWN_FORMAT, "%s", call->ctx->error.detail);
    if (named >= 0) {
        *choice = (size_t)named;
        return true;
    }
    const char *accept = call->request->accept;
    return !accept || !accept[0] || strstr(accept, "*/*") || choose_by_accept(call, formats, count, choice);
}

bool fw_decode_write_options(fw_call *call, fw_write_options *options) {
    size_t precision = 0;
    int normals = FW_NORMALS_UPDATE;
    if (!fw_json_get_integer(call->ctx, &call->fields, "precision", 1, 17, &precision) ||
        !fw_json_get_choice(call->ctx, &call->fields, "normals", FW_WORDS("update", "keep", "drop"), &normals))
        return false;
    options->precision = (int)precision;
    options->normals = (fw_normals)normals;
    return true;
}

static bool check_shape_name(fw_call *call, const char *name, const fw_format_info *const *formats, size_t choice) {
    if (!name[0] || strlen(name) > FW_MAX_SHAPE_NAME)
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "as_shape must be a name of 1 to %d bytes",
                       FW_MAX_SHAPE_NAME);
    if (formats[choice]->holds_shapes)
        return true;
    char list[64] = "";
    for (size_t i = 0; i < FW_FORMAT_COUNT; i++)
        if (formats[i]->holds_shapes)
            fw_list_append(list, sizeof list, formats[i]->name);
    return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "as_shape needs a format that holds shapes (%s), not %s", list,
                   formats[choice]->name);
}

bool fw_decode_output(fw_call *call, const fw_mesh *mesh, fw_output *output) {
    const fw_format_info *formats[FW_FORMAT_COUNT];
    for (size_t i = 0; i < FW_FORMAT_COUNT; i++)
        formats[i] = fw_format_info_of((fw_format)i);
    size_t choice = mesh->file->format;
    *output = (fw_output){0};
    if (!fw_choose_format(call, formats, FW_FORMAT_COUNT, &choice) ||
        !fw_decode_write_options(call, &output->options) ||
        !fw_json_get_string(call->ctx, &call->fields, "as_shape", &output->as_shape))
        return false;
    output->options.format = (fw_format)choice;
    return !output->as_shape || check_shape_name(call, output->as_shape, formats, choice);
}

/* Past `limit` bytes of output, warnings lose their details and then drop out. */
static void put_warnings_within(const fw_context *ctx, fw_buffer *out, size_t limit) {
    fw_json_open(out, "warnings", '[');
    for (const fw_warning *warning = ctx->warnings; warning < ctx->warnings + ctx->warning_count; warning++) {
        size_t before = out->size;
        const char *details[] = {warning->detail, ""};
        for (size_t i = 0; i < FW_LENGTH(details) && out->size == before; i++) {
            fw_json_open(out, NULL, '{');
            fw_json_put_string(out, "code", warning->code);
            fw_json_put_string(out, "detail", details[i]);
            fw_buffer_putc(out, '}');
            if (out->size > limit && !out->refused)
                out->size = before;
        }
    }
    fw_buffer_putc(out, ']');
}

void fw_put_warnings(const fw_context *ctx, fw_buffer *out) {
    put_warnings_within(ctx, out, SIZE_MAX);
}

static void put_report(const fw_call *call, fw_buffer *out, const char *key, size_t limit) {
    fw_json_open(out, key, '{');
    fw_json_put_raw(out, NULL, fw_buffer_bytes(&call->report));
    put_warnings_within(call->ctx, out, limit);
    fw_buffer_putc(out, '}');
}

bool fw_summarize_report(fw_call *call) {
    put_report(call, &call->reply->summary, NULL, MAX_SUMMARY_SIZE);
    return fw_buffer_check(call->ctx, &call->report);
}

bool fw_reply_with_mesh(fw_call *call, const fw_mesh *mesh, const fw_write_options *options) {
    fw_buffer *body = &call->reply->body;
    if (!fw_write_mesh(call->ctx, mesh, options, body))
        return false;
    if (options->format == FW_FORMAT_JSON) {
        body->size--; /* reopens the object */
        put_report(call, body, "report", SIZE_MAX);
        fw_buffer_puts(body, "}\n");
    }
    call->reply->media_type = fw_format_info_of(options->format)->media_type;
    fw_call_end_stage(call, "encode");
    return fw_summarize_report(call);
}

static bool report_damage(fw_call *call, const fw_mesh *mesh, const fw_vec3 *moved) {
    fw_damage damage;
    if (!fw_assess_damage(call->ctx, mesh, moved, &damage))
        return false;
    fw_json_put_count(&call->report, "flipped_triangles", damage.flipped_triangles);
    fw_warn_of_damage(call->ctx, mesh, &damage);
    fw_call_end_stage(call, "check");
    return true;
}

bool fw_reply_with_motion(fw_call *call, const fw_mesh *mesh, fw_vec3 *displacements, const fw_output *output) {
    fw_context *ctx = call->ctx;
    fw_write_options options = output->options;
    fw_shape shape;
    if (output->as_shape &&
        !fw_shape_from_deltas(ctx, call->arena, output->as_shape, displacements, mesh->vertex_count, &shape))
        return false;
    fw_vec3 *moved = displacements;
    if (!fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, moved))
        return false;
    if (output->as_shape) {
        options.shapes = &shape;
        options.shape_count = 1;
    } else {
        options.positions = moved;
    }
    return report_damage(call, mesh, moved) && fw_reply_with_mesh(call, mesh, &options);
}
