#include "service/topology.h"

const fw_input_mesh *fw_decode_matching_mesh(fw_call *call, const fw_json *value, const fw_mesh *base,
                                             const char *base_name) {
    const fw_input_mesh *input = fw_decode_mesh(call, value);
    if (!input)
        return NULL;
    const fw_mesh *mesh = input->mesh;
    if (mesh->vertex_count != base->vertex_count) {
        fw_set_error(call->ctx, FW_ERROR_COUNT_MISMATCH,
                     "%s has %zu vertices, but %s has %zu; they must share one topology",
                     fw_cite_mesh(call, value).text, mesh->vertex_count, base_name, base->vertex_count);
        return NULL;
    }
    bool same = true;
    if (mesh->face_count > 0 && base->face_count > 0 && !fw_mesh_same_connectivity(call->ctx, mesh, base, &same))
        return NULL;
    if (!same)
        fw_warn(call->ctx, "connectivity_mismatch",
                "%s has as many vertices as %s but other faces; if they were renumbered, the result is scrambled",
                fw_cite_mesh(call, value).text, base_name);
    return input;
}
