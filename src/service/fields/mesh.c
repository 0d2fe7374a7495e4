#include "service/fields/mesh.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/json/mesh.h"
#include "formats/obj/obj.h"
#include "mesh/scaled.h"
#include "service/parts.h"

typedef struct mesh_origin {
    fw_store *store;
    const fw_digest *id;
    const fw_bytes *upload;
} mesh_origin;

static const fw_input_mesh *wrap(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_digest *id) {
    fw_input_mesh *input = mesh ? FW_NEW(ctx, arena, fw_input_mesh, 1) : NULL;
    if (input)
        *input = (fw_input_mesh){mesh, id, "mesh"};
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
    fw_text_peek room;
    fw_bytes text = fw_part_text(part, &room);
    return fw_starts_with(text, "{") && fw_starts_with(fw_trim(fw_bytes_from(text, 1)), "\"obj\"");
}

/* Clients drop a file's folders, and Windows its letter case, so a near match counts when there is no exact one. */
static bool find_companion(void *self, fw_bytes name, fw_bytes *content) {
    fw_call *call = self;
    for (int is_exact = 1; is_exact >= 0; is_exact--) {
        for (size_t i = 0; i < call->request->part_count; i++) {
            const fw_part *part = &call->request->parts[i];
            if (!part->is_text && (fw_is_companion_named(part->name, name, is_exact) ||
                                   fw_is_companion_named(part->filename, name, is_exact) ||
                                   fw_is_companion_named(part->sent_filename, name, is_exact))) {
                call->part_is_used[i] = true;
                *content = part->content;
                return true;
            }
        }
    }
    return false;
}

/* An OBJ that is stored or typed was read alone, but its MTL may be among this request's parts. */
static const fw_input_mesh *with_sent_materials(fw_call *call, const fw_input_mesh *input) {
    if (!input)
        return NULL;
    const fw_mesh *mesh =
        fw_with_materials(call->ctx, call->arena, input->mesh, &(fw_companions){find_companion, call});
    return mesh == input->mesh ? input : wrap(call->ctx, call->arena, mesh, input->id);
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
        *parsed = fw_resolve_json(call, &object) ? with_sent_materials(call, decode_object(call, &object)) : NULL;
        return *parsed;
    }
    char name[100];
    snprintf(name, sizeof name, "part %s", part->name);
    size_t first_warning = call->ctx->warning_count;
    fw_companions companions = {find_companion, call};
    *parsed = wrap(call->ctx, call->arena, fw_read_mesh_with(call->ctx, call->arena, part->content, &companions), NULL);
    return label(call->ctx, *parsed, name, first_warning);
}

static const fw_input_mesh *decode_as_stated(fw_call *call, const fw_json *value) {
    if (fw_is_part_reference(value))
        return decode_part(call, value);
    if (cJSON_IsObject(value->node))
        return with_sent_materials(call, decode_object(call, value));
    fw_digest id;
    if (cJSON_IsString(value->node) && fw_digest_parse(fw_bytes_of(value->node->valuestring), &id)) {
        size_t first_warning = call->ctx->warning_count;
        return label(call->ctx, with_sent_materials(call, fw_load_mesh(call, &id, NULL)), fw_json_path_of(value).text,
                     first_warning);
    }
    fw_json_set_expected(call->ctx, value,
                         "a mesh: an uploaded file, \"@part\", a stored id (64 hex digits), a JSON mesh or "
                         "{\"obj\": text}");
    return NULL;
}

static const fw_input_mesh *decode_once(fw_call *call, const fw_json *value) {
    int which = value->parent == &call->fields ? fw_find_word(FW_WORDS("mesh", "source"), fw_bytes_of(value->key)) : -1;
    if (which < 0)
        return decode_as_stated(call, value);
    if (!call->yardsticks[which])
        call->yardsticks[which] = decode_as_stated(call, value);
    return call->yardsticks[which];
}

/* The mesh in whose unit a value is needed. A source with landmarks keeps its own, which they are in. */
static fw_json yardstick_for(const fw_call *call, const fw_json *value) {
    while (value->parent && value->parent->parent)
        value = value->parent;
    bool is_of_source = value->key && fw_find_word(FW_WORDS("source", "shapes"), fw_bytes_of(value->key)) >= 0;
    bool is_paired = fw_json_member(&call->fields, "source_landmarks").node;
    return fw_json_member(&call->fields, is_of_source && is_paired ? "source" : "mesh");
}

static bool states_unit(const fw_mesh *mesh) {
    return fw_mesh_metres_per_unit(mesh, FW_UNIT_M) == fw_mesh_metres_per_unit(mesh, FW_UNIT_MM);
}

/* What a mesh's lengths must be multiplied by. It is 1 unless both units are known, from the files or from `units`. */
static bool find_unit_factor(fw_call *call, const fw_json *value, const fw_mesh *mesh, double *factor) {
    fw_json yardstick = yardstick_for(call, value);
    *factor = 1;
    if (!yardstick.node || yardstick.node == value->node)
        return true;
    int given = -1;
    const fw_input_mesh *other = decode_once(call, &yardstick);
    if (!other || !fw_json_get_choice(call->ctx, &call->fields, "units", FW_UNIT_NAMES, &given))
        return false;
    fw_unit unstated = given < 0 ? FW_UNIT_M : (fw_unit)given;
    if (given >= 0 || (states_unit(mesh) && states_unit(other->mesh)))
        *factor = fw_mesh_metres_per_unit(mesh, unstated) / fw_mesh_metres_per_unit(other->mesh, unstated);
    return true;
}

/* An item of a list also gets its file's name, since nobody counts the files that they send. */
static const char *cite(fw_call *call, const fw_json *value) {
    fw_json_path path = fw_json_path_of(value);
    size_t used = strlen(path.text);
    const char *stem = NULL;
    if (value->parent != &call->fields && !fw_referenced_file_stem(call, value, &stem))
        return NULL;
    if (stem)
        snprintf(path.text + used, sizeof path.text - used, " (%.60s)", stem);
    return fw_arena_copy(call->ctx, call->arena, fw_bytes_of(path.text));
}

const fw_input_mesh *fw_decode_mesh(fw_call *call, const fw_json *value) {
    const fw_input_mesh *stated = decode_once(call, value);
    double factor = 1;
    if (!stated || !find_unit_factor(call, value, stated->mesh, &factor))
        return NULL;
    fw_input_mesh *input = FW_NEW(call->ctx, call->arena, fw_input_mesh, 1);
    if (!input)
        return NULL;
    *input =
        factor == 1 ? *stated : (fw_input_mesh){.mesh = fw_mesh_scaled(call->ctx, call->arena, stated->mesh, factor)};
    input->label = cite(call, value);
    return input->mesh && input->label ? input : NULL;
}
