#include "service/warp_fields.h"

#include "formats/json/writer.h"

static const char *const ALIGN_NAMES[] = {"none", "rigid", "similarity", NULL};

static bool decode_settings(fw_context *ctx, const fw_json *fields, fw_rbf_settings *settings) {
    int kernel = FW_KERNEL_AUTO;
    int polynomial = -1;
    if (!fw_json_get_choice(ctx, fields, "kernel", FW_KERNEL_NAMES, &kernel) ||
        !fw_json_get_choice(ctx, fields, "polynomial", FW_POLYNOMIAL_NAMES, &polynomial) ||
        !fw_json_get_number(ctx, fields, "c", 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE, &settings->c) ||
        !fw_json_get_integer(ctx, fields, "layers", 1, FW_MAX_LAYERS, &settings->layers) ||
        !fw_json_get_number(ctx, fields, "smoothing", 0, FW_MAX_COORDINATE, &settings->smoothing))
        return false;
    settings->kernel = (fw_kernel)kernel;
    settings->polynomial = (fw_polynomial)(FW_POLYNOMIAL_NONE + polynomial);
    fw_drop_unused_settings(ctx, settings);
    return true;
}

bool fw_decode_warp(fw_call *call, bool allows_goals, fw_warp_request *warp) {
    fw_context *ctx = call->ctx;
    fw_json landmarks = fw_json_member(&call->fields, "landmarks");
    fw_json weights = fw_json_member(&call->fields, "weights");
    int align = FW_ALIGN_NONE;
    *warp = (fw_warp_request){.strength = 1};
    if (!decode_settings(ctx, &call->fields, &warp->settings) ||
        !fw_json_get_choice(ctx, &call->fields, "align", ALIGN_NAMES, &align) ||
        !fw_json_get_number(ctx, &call->fields, "strength", -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &warp->strength))
        return false;
    warp->align = (fw_align)align;
    warp->input = fw_decode_mesh_member(call, &call->fields, "mesh");
    if (!warp->input)
        return false;
    const fw_mesh *mesh = warp->input->mesh;
    if (!fw_decode_locations(call, &landmarks, &(fw_list_rules){mesh, allows_goals, 0}, &warp->landmarks))
        return false;
    fw_warn_of_far_locations(call, &warp->landmarks, mesh);
    return fw_decode_weights(call, call->arena, &weights, mesh, warp->input, &warp->weights);
}

static const void *build_rbf(fw_context *ctx, fw_arena *home, const void *plan) {
    return fw_factorize_plan(ctx, home, plan);
}

static void report_settings(fw_call *call, const fw_warp_request *warp, const fw_rbf *rbf) {
    fw_buffer *report = &call->report;
    const fw_rbf_settings *settings = &rbf->settings;
    fw_json_open(report, "settings", '{');
    fw_json_put_string(report, "kernel", FW_KERNEL_NAMES[settings->kernel]);
    if (settings->c > 0)
        fw_json_put_number(report, "c", settings->c);
    if (settings->layers > 0)
        fw_json_put_count(report, "layers", settings->layers);
    fw_json_put_string(report, "polynomial", FW_POLYNOMIAL_NAMES[settings->polynomial - FW_POLYNOMIAL_NONE]);
    fw_json_put_number(report, "smoothing", settings->smoothing);
    fw_json_put_string(report, "align", ALIGN_NAMES[warp->align]);
    fw_json_put_number(report, "strength", warp->strength);
    fw_buffer_putc(report, '}');
    fw_json_put_number(report, "condition", rbf->lu.condition);
}

const fw_rbf *fw_factorize_warp(fw_call *call, const fw_warp_request *warp) {
    const fw_location_list *landmarks = &warp->landmarks;
    fw_warp_plan plan = {warp->input->mesh,
                         {landmarks->locations, landmarks->count, landmarks->given_index},
                         warp->settings,
                         call->service->settings.vector_path};
    fw_digest mesh_key = fw_plan_uses_surface(&plan) ? fw_input_mesh_key(warp->input) : (fw_digest){0};
    fw_digest key = fw_plan_digest(&plan, &mesh_key);
    const fw_rbf *rbf = fw_call_solver(call, "factorize", &key, build_rbf, &plan);
    if (rbf)
        report_settings(call, warp, rbf);
    return rbf;
}

void fw_review_field(fw_context *ctx, const fw_warp_request *warp, const fw_rbf *rbf, const fw_vec3 *moves,
                     const fw_vec3 *field) {
    if (warp->weights.values || fw_weight_at(&warp->weights, 0) != 0)
        fw_review_warp(ctx, &(fw_warp_outcome){warp->input->mesh, rbf, warp->landmarks.given_index, moves, field,
                                               warp->weights.values});
}

bool fw_fail_citing_landmarks(fw_context *ctx, const fw_location_list *landmarks, const fw_rbf *rbf,
                              const fw_vec3 *displacements) {
    if (ctx->error.code != FW_ERROR_CONFLICTING_LANDMARKS || !landmarks->given)
        return false;
    double widest = 0;
    for (size_t i = 0; i < landmarks->count; i++) {
        uint32_t first = rbf->landmark_of_centre[rbf->centre_of_landmark[i]];
        double gap = fw_distance(displacements[i], displacements[first]);
        if (gap > widest)
            fw_set_error(ctx, FW_ERROR_CONFLICTING_LANDMARKS,
                         "%s and %s are in the same place but have different targets",
                         fw_cite_location(landmarks, first).text, fw_cite_location(landmarks, i).text);
        widest = fw_max(widest, gap);
    }
    return false;
}
