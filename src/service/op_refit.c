/* refit: carry hair, brows, teeth or clothes from one shape of a mesh to another. */
#include "base/classes.h"
#include "formats/json/writer.h"
#include "refit/refit.h"
#include "service/output.h"
#include "service/parts.h"
#include "service/topology.h"

#define MAX_RIGID_GROUPS ((size_t)1000)

typedef struct job {
    const fw_input_mesh *input, *before, *after;
    const char **rigid;
    size_t rigid_count;
    uint32_t *parts; /* one a vertex; NULL if nothing is rigid */
} job;

/* Groups that share a vertex can only keep their shapes together, so they become one part. */
static bool mark_parts(fw_call *call, job *self) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = call->ctx;
    const fw_mesh *mesh = self->input->mesh;
    uint32_t *sets = fw_sets_create(ctx, &scratch, self->rigid_count);
    bool *is_member = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    self->parts = fw_arena_unset_indices(ctx, call->arena, mesh->vertex_count);
    if (!sets || !is_member || !self->parts)
        return false;
    for (uint32_t group = 0; group < self->rigid_count; group++) {
        if (!fw_mesh_mark_group(ctx, mesh, self->rigid[group], is_member))
            return fw_fail_within(ctx, "rigid[%u]", group);
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            if (is_member[v] && self->parts[v] != FW_NONE)
                fw_sets_join(sets, self->parts[v], group);
            self->parts[v] = is_member[v] ? group : self->parts[v];
            is_member[v] = false;
        }
        if (!fw_check_running(ctx))
            return false;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (self->parts[v] != FW_NONE)
            self->parts[v] = fw_sets_find(sets, self->parts[v]);
    return true;
}

static bool decode_rigid(fw_call *call, job *self) {
    fw_context *ctx = call->ctx;
    fw_json names = fw_json_member(&call->fields, "rigid");
    if (!names.node)
        return true;
    if (!fw_resolve_json(call, &names))
        return false;
    bool is_lone = cJSON_IsString(names.node);
    if (!is_lone && !cJSON_IsArray(names.node))
        return fw_json_expected(ctx, &names, "a group's name or an array of them");
    self->rigid_count = is_lone ? 1 : fw_json_length(&names);
    if (!fw_check_limit(ctx, self->rigid_count, "rigid groups", MAX_RIGID_GROUPS, NULL))
        return false;
    self->rigid = FW_NEW(ctx, call->arena, const char *, self->rigid_count);
    if (!self->rigid)
        return false;
    if (is_lone)
        return fw_json_string(ctx, &names, self->rigid) && mark_parts(call, self);
    FW_JSON_EACH (name, &names)
        if (!fw_json_string(ctx, &name, &self->rigid[name.index]))
            return false;
    return self->rigid_count == 0 || mark_parts(call, self);
}

static bool decode(fw_call *call, job *self) {
    fw_json after = fw_json_member(&call->fields, "after");
    self->input = fw_decode_mesh_member(call, &call->fields, "mesh");
    self->before = self->input ? fw_decode_mesh_member(call, &call->fields, "before") : NULL;
    self->after = self->before ? fw_decode_matching_mesh(call, &after, self->before->mesh, "before") : NULL;
    return self->after && decode_rigid(call, self);
}

static const void *build_refit(fw_context *ctx, fw_arena *home, const void *argument) {
    const job *self = argument;
    return fw_refit_bind(ctx, home, self->input->mesh, self->before->mesh, self->parts, self->rigid_count);
}

static const fw_refit *find_refit(fw_call *call, const job *self) {
    const fw_digest meshes[2] = {fw_input_mesh_key(self->input), fw_input_mesh_key(self->before)};
    fw_hasher hasher = fw_hasher_start("refit");
    fw_hasher_add(&hasher, meshes, sizeof meshes);
    if (self->parts)
        fw_hasher_add(&hasher, self->parts, self->input->mesh->vertex_count * sizeof *self->parts);
    fw_digest key = fw_hasher_finish(&hasher);
    return fw_call_solver(call, "bind", &key, build_refit, self);
}

static bool run(fw_call *call) {
    job self = {0};
    fw_output output;
    if (!decode(call, &self) || !fw_decode_output(call, self.input->mesh, &output) || !fw_end_decoding(call))
        return false;
    const fw_refit *refit = find_refit(call, &self);
    fw_vec3 *motions = refit ? FW_NEW_UNSET(call->ctx, call->arena, fw_vec3, self.input->mesh->vertex_count) : NULL;
    if (!motions || !fw_refit_apply(call->ctx, refit, self.after->mesh->positions, motions))
        return false;
    fw_call_end_stage(call, "refit");
    fw_json_put_number(&call->report, "gap", fw_refit_gap(refit));
    return fw_reply_with_motion(call, self.input->mesh, motions, &output);
}

static const fw_field FIELDS[] = {
    {"mesh", FW_FIELD_MESH},   {"before", FW_FIELD_MESH}, {"after", FW_FIELD_MESH},
    {"rigid", FW_FIELD_NAMES}, FW_OUTPUT_FIELDS,          {0},
};

const fw_operation FW_REFIT = {FIELDS, run};
