#include "service/mesh_field.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/json_mesh.h"
#include "formats/obj.h"
#include "service/parts.h"

typedef struct mesh_origin {
    fw_store *store;
    const fw_digest *id;
    const fw_bytes *upload;
} mesh_origin;

static const fw_input_mesh *wrap(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_digest *id) {
    fw_input_mesh *input = mesh ? FW_NEW(ctx, arena, fw_input_mesh, 1) : NULL;
    if (input)
        *input = (fw_input_mesh){mesh, id};
    return input;
}

static const void *build_stored_mesh(fw_context *ctx, fw_arena *home, const void *argument) {
    const mesh_origin *origin = argument;
    FW_SCOPED_BUFFER(file, ctx);
    if (origin->upload && fw_buffer_reserve(&file, origin->upload->size + 1))
        fw_buffer_append(&file, origin->upload->data, origin->upload->size);
    if (!origin->upload && !fw_store_get(ctx, origin->store, origin->id, &file))
        return NULL;
    size_t size = file.size;
    const char *bytes = fw_buffer_keep(ctx, &file, home);
    fw_digest *id = FW_NEW(ctx, home, fw_digest, 1);
    if (!bytes || !id)
        return NULL;
    *id = *origin->id;
    return wrap(ctx, home, fw_read_mesh(ctx, home, (fw_bytes){bytes, size}), id);
}

const fw_input_mesh *fw_load_mesh(fw_call *call, const fw_digest *id, const fw_bytes *upload) {
    fw_service *service = call->service;
    if (!service->store) {
        fw_set_error(call->ctx, FW_ERROR_NOT_FOUND, "there is no store to look for %s in", fw_digest_format(id).hex);
        return NULL;
    }
    /* Even for a mesh in the cache: another replica may have deleted it, and if not, this puts off its expiry. */
    if (!upload && !fw_store_use(call->ctx, service->store, id))
        return NULL;
    return fw_cache_get(call->ctx, call->arena, service->meshes, id, build_stored_mesh,
                        &(mesh_origin){service->store, id, upload}, NULL);
}

/* Says which mesh the error, or each warning from `first_warning` on, is about. */
static const fw_input_mesh *label(fw_context *ctx, const fw_input_mesh *input, const char *name, size_t first_warning) {
    if (!input)
        fw_prefix_error(ctx, "%s", name);
    for (size_t i = first_warning; i < ctx->warning_count; i++) {
        fw_warning plain = ctx->warnings[i];
        snprintf(ctx->warnings[i].detail, sizeof plain.detail, "%.60s: %.250s", name, plain.detail);
    }
    return input;
}

static const fw_input_mesh *decode_object(fw_call *call, const fw_json *value) {
    fw_context *ctx = call->ctx;
    const char *text = NULL;
    if (!fw_json_get_string(ctx, value, "obj", &text))
        return NULL;
    if (!text)
        return wrap(ctx, call->arena, fw_json_mesh_decode(ctx, call->arena, value), NULL);
    if (!fw_json_check_object(ctx, value, FW_WORDS("obj")))
        return NULL;
    size_t first_warning = ctx->warning_count;
    const fw_input_mesh *input = wrap(ctx, call->arena, fw_obj_read(ctx, call->arena, fw_bytes_of(text)), NULL);
    return label(ctx, input, fw_json_path_of(value).text, first_warning);
}

/* {"obj": text} is a field's value, not a file format, and a part may hold either. */
static bool holds_inline_obj(const fw_part *part) {
    fw_bytes text = fw_trim(fw_skip_byte_order_mark(part->content));
    return fw_starts_with(text, "{") && fw_starts_with(fw_trim(fw_bytes_from(text, 1)), "\"obj\"");
}

static fw_bytes last_path_piece(fw_bytes path) {
    size_t start = path.size;
    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return fw_bytes_from(path, start);
}

static bool is_named(const char *own, fw_bytes name, bool is_exact) {
    if (!own)
        return false;
    if (is_exact)
        return strlen(own) == name.size && memcmp(own, name.data, name.size) == 0;
    return fw_equals_ignoring_case(name, last_path_piece(fw_bytes_of(own)).data);
}

/* Clients drop a file's folders, and Windows its letter case, so a near match counts when there is no exact one. */
static bool find_companion(void *self, fw_bytes name, fw_bytes *content) {
    fw_call *call = self;
    for (int is_exact = 1; is_exact >= 0; is_exact--, name = last_path_piece(name)) {
        for (size_t i = 0; i < call->request->part_count; i++) {
            const fw_part *part = &call->request->parts[i];
            if (!part->is_text && (is_named(part->name, name, is_exact) || is_named(part->filename, name, is_exact))) {
                call->part_is_used[i] = true;
                *content = part->content;
                return true;
            }
        }
    }
    return false;
}

static const fw_input_mesh *decode_part(fw_call *call, const fw_json *value) {
    const fw_part *part = fw_referenced_part(call, value);
    if (!part)
        return NULL;
    const fw_input_mesh **parsed = &call->mesh_of_part[part - call->request->parts];
    if (*parsed)
        return *parsed;
    if (holds_inline_obj(part)) {
        fw_json object = *value;
        *parsed = fw_resolve_json(call, &object) ? decode_object(call, &object) : NULL;
        return *parsed;
    }
    char name[100];
    snprintf(name, sizeof name, "part %s", part->name);
    size_t first_warning = call->ctx->warning_count;
    fw_companions companions = {find_companion, call};
    *parsed = wrap(call->ctx, call->arena, fw_read_mesh_with(call->ctx, call->arena, part->content, &companions), NULL);
    return label(call->ctx, *parsed, name, first_warning);
}

const fw_input_mesh *fw_decode_mesh(fw_call *call, const fw_json *value) {
    if (fw_is_part_reference(value))
        return decode_part(call, value);
    if (cJSON_IsObject(value->node))
        return decode_object(call, value);
    fw_digest id;
    if (cJSON_IsString(value->node) && fw_digest_parse(fw_bytes_of(value->node->valuestring), &id)) {
        size_t first_warning = call->ctx->warning_count;
        return label(call->ctx, fw_load_mesh(call, &id, NULL), fw_json_path_of(value).text, first_warning);
    }
    fw_json_set_expected(call->ctx, value,
                         "a mesh: an uploaded file, \"@part\", a stored id (64 hex digits), a JSON mesh or "
                         "{\"obj\": text}");
    return NULL;
}

const fw_input_mesh *fw_decode_mesh_member(fw_call *call, const fw_json *object, const char *key) {
    fw_json member = fw_json_member(object, key);
    return fw_decode_mesh(call, &member);
}

fw_json_path fw_cite_mesh(fw_call *call, const fw_json *value) {
    fw_json_path path = fw_json_path_of(value);
    const char *stem = NULL;
    size_t used = strlen(path.text);
    if (fw_referenced_file_stem(call, value, &stem) && stem)
        snprintf(path.text + used, sizeof path.text - used, " (%.60s)", stem);
    return path;
}

fw_digest fw_input_mesh_key(const fw_input_mesh *input) {
    return input->id ? *input->id : fw_mesh_digest(input->mesh);
}
