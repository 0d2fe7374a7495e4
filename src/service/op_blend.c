/* blend: mix expressions of one topology under per-vertex weights. */
#include "blend/blend.h"
#include "formats/json/writer.h"
#include "service/far_motion.h"
#include "service/output.h"
#include "service/parts.h"
#include "service/topology.h"
#include "service/weights_field.h"

typedef struct source {
    const fw_input_mesh *input; /* the base, if the source has no mesh */
    const fw_input_mesh *neutral;
    const fw_shape *shape; /* may be NULL */
    double strength;
} source;

static bool decode_source(fw_call *call, const fw_json *object, const fw_input_mesh *base, source *self) {
    fw_context *ctx = call->ctx;
    fw_json mesh = fw_json_member(object, "mesh");
    fw_json neutral = fw_json_member(object, "neutral");
    const char *shape = NULL;
    *self = (source){.strength = 1};
    if (!fw_json_check_object(ctx, object, FW_WORDS("mesh", "shape", "neutral", "strength", "weights")) ||
        !fw_json_get_string(ctx, object, "shape", &shape) ||
        !fw_json_get_number(ctx, object, "strength", -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &self->strength))
        return false;
    if (!mesh.node && !shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s needs a mesh or a shape", fw_json_path_of(object).text);
    self->input = mesh.node ? fw_decode_matching_mesh(call, &mesh, base->mesh, "mesh") : base;
    if (!self->input)
        return false;
    self->neutral = neutral.node ? fw_decode_matching_mesh(call, &neutral, base->mesh, "mesh") : base;
    if (!self->neutral)
        return false;
    fw_warn_of_far_expression(ctx, fw_cite_mesh(call, mesh.node ? &mesh : object).text, self->input->mesh,
                              self->neutral->mesh);
    if (!shape)
        return true;
    self->shape = fw_mesh_find_shape(ctx, self->input->mesh, shape);
    return self->shape || fw_fail_within(ctx, "%s.shape", fw_json_path_of(object).text);
}

/* The source as it shows its expression, which is what strokes are sprayed on. */
static const fw_input_mesh *pose_source(fw_context *ctx, fw_arena *arena, const source *self, const fw_mesh *base) {
    const fw_mesh *own = self->input->mesh;
    if (!self->shape && own->face_count > 0)
        return self->input;
    fw_input_mesh *input = FW_NEW(ctx, arena, fw_input_mesh, 1);
    fw_mesh *posed = FW_NEW(ctx, arena, fw_mesh, 1);
    fw_vec3 *positions = FW_NEW_UNSET(ctx, arena, fw_vec3, own->vertex_count);
    if (!input || !posed || !positions)
        return NULL;
    *posed = own->face_count > 0 ? *own : *base;
    posed->positions = memcpy(positions, own->positions, own->vertex_count * sizeof *positions);
    if (self->shape)
        fw_shape_add_to(self->shape, positions);
    input->mesh = posed;
    return input;
}

static bool decode_motion(fw_call *call, const fw_json *object, const fw_input_mesh *base, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = call->ctx;
    size_t count = base->mesh->vertex_count;
    fw_json weights_value = fw_json_member(object, "weights");
    source self;
    if (!decode_source(call, object, base, &self))
        return false;
    const fw_input_mesh *posed = pose_source(ctx, &scratch, &self, base->mesh);
    fw_weights weights;
    if (!posed || !fw_decode_weights(call, &scratch, &weights_value, base->mesh, posed, &weights))
        return false;
    return fw_source_motion(ctx, call->arena, posed->mesh->positions, self.neutral->mesh->positions,
                            self.strength * (weights.values ? 1 : weights.uniform), weights.values, count, motion) &&
           fw_check_running(ctx);
}

static fw_shape *decode_motions(fw_call *call, const fw_input_mesh *base, size_t *count) {
    fw_json sources = fw_json_member(&call->fields, "sources");
    if (!fw_resolve_json(call, &sources))
        return NULL;
    *count = fw_json_length(&sources);
    if (!(*count > 0 || fw_json_expected(call->ctx, &sources, "an array of one or more sources")) ||
        !fw_check_limit(call->ctx, *count, "sources", FW_MAX_SOURCES, NULL))
        return NULL;
    fw_shape *motions = FW_NEW(call->ctx, call->arena, fw_shape, *count);
    FW_JSON_EACH (item, &sources)
        if (!motions || !decode_motion(call, &item, base, &motions[item.index]))
            return NULL;
    return motions;
}

static bool run(fw_call *call) {
    fw_context *ctx = call->ctx;
    int combine = FW_COMBINE_AVERAGE;
    double fade = FW_DEFAULT_FADE;
    if (!fw_json_get_choice(ctx, &call->fields, "combine", FW_COMBINE_NAMES, &combine) ||
        !fw_json_get_number(ctx, &call->fields, "fade", 0, 1, &fade))
        return false;
    const fw_input_mesh *base = fw_decode_mesh_member(call, &call->fields, "mesh");
    fw_output output;
    size_t count = 0;
    if (!base || !fw_decode_output(call, base->mesh, &output))
        return false;
    const fw_shape *motions = decode_motions(call, base, &count);
    if (!motions || !fw_end_decoding(call))
        return false;

    size_t vertex_count = base->mesh->vertex_count;
    fw_vec3 *displacements = FW_NEW_UNSET(ctx, call->arena, fw_vec3, vertex_count);
    if (!displacements ||
        !fw_blend_sources(ctx, motions, count, (fw_combine)combine, fade, vertex_count, displacements))
        return false;
    fw_call_end_stage(call, "blend");
    fw_json_open(&call->report, "settings", '{');
    fw_json_put_string(&call->report, "combine", FW_COMBINE_NAMES[combine]);
    fw_json_put_number(&call->report, "fade", fade);
    fw_buffer_putc(&call->report, '}');
    return fw_reply_with_motion(call, base->mesh, displacements, &output);
}

static const fw_field FIELDS[] = {
    {"mesh", FW_FIELD_MESH},    {"sources", FW_FIELD_MESH_LIST},
    {"combine", FW_FIELD_TEXT}, {"fade", FW_FIELD_NUMBER},
    FW_OUTPUT_FIELDS,           {0},
};

const fw_operation FW_BLEND = {FIELDS, run};
