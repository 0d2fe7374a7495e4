#include "facewarp/result.h"

#include "library/handles.h"

fw_result *fw_keep_result(fw_library_call *call, const fw_model *model, const fw_edit *edit) {
    fw_result *result = fw_op_passes(&call->op) ? FW_NEW(call->op.ctx, &call->arena, fw_result, 1) : NULL;
    if (result)
        *result = (fw_result){fw_take_arena(&call->arena), fw_model_retain(model), *edit, call->op.findings,
                              FW_EXISTING_BACKUP};
    return result;
}

void fw_result_free(fw_result *result) {
    if (!result)
        return;
    fw_model *model = result->model;
    fw_release_own_arena(&result->arena);
    fw_model_free(model);
}

size_t fw_result_vertex_count(const fw_result *result) {
    return result ? result->edit.mesh->vertex_count : 0;
}

const double *fw_result_positions(const fw_result *result) {
    if (!result)
        return NULL;
    return (const double *)(result->edit.positions ? result->edit.positions : result->edit.mesh->positions);
}

bool fw_result_finding(const fw_result *result, const char *name, size_t index, double *value) {
    const fw_finding *finding = result && name && value ? fw_find_finding(&result->findings, name) : NULL;
    if (finding && finding->kind == FW_FINDING_NUMBER && index == 0)
        *value = finding->number;
    else if (finding && finding->kind == FW_FINDING_COUNT && index == 0)
        *value = (double)finding->count;
    else if (finding && finding->kind == FW_FINDING_INDICES && index < finding->count)
        *value = finding->indices[index];
    else
        return false;
    return true;
}
