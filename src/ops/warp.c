#include "ops/warp.h"

#include "ops/checks.h"
#include "ops/cost.h"

const char *const FW_ALIGN_NAMES[] = {"none", "rigid", "similarity", NULL};

static const fw_field KERNEL_FIELDS[] = {
    {FW_FIELD(fw_rbf_settings, kernel, CHOICE), .choices = FW_KERNEL_NAMES, .choice_help = FW_KERNEL_HELP,
     .initial = "auto", .schema = "Kernel", .example = "thin_plate",
     .help = "How a landmark's motion spreads to a vertex at distance r. Only `surface` lets lips and eyelids part."},
    {FW_FIELD(fw_rbf_settings, c, NUMBER), .low = 1 / FW_MAX_COORDINATE, .high = FW_MAX_COORDINATE, .example = "2.5",
     .help = "The kernel's width, in the mesh's units. The default is the mean distance from a landmark to its nearest "
             "neighbour, three times that for `wendland`, and 0.7 of the landmarks' RMS radius for `layered`. For "
             "`surface` it runs from 0.03 of the root of the head's area, for one landmark, towards 0.35 of that "
             "radius for many."},
    {FW_FIELD(fw_rbf_settings, layers, INTEGER), .low = 1, .high = FW_MAX_LAYERS, .example = "4",
     .help = "For `layered`. By default, up to 16, until the narrowest fits between the two closest landmarks."},
    {FW_FIELD(fw_rbf_settings, polynomial, CHOICE), .choices = FW_POLYNOMIAL_NAMES, .first_choice = FW_POLYNOMIAL_NONE,
     .example = "affine",
     .help = "Added to the kernels. The default is `affine` for kernels without a width, `constant` for "
             "`multiquadric`, else `none`."},
    {FW_FIELD(fw_rbf_settings, smoothing, NUMBER), .high = FW_MAX_COORDINATE, .initial = "0", .example = "0.01",
     .help = "Added to the matrix's diagonal, as in SciPy's RBFInterpolator. Landmarks are then met only roughly."},
    {0},
};

const fw_field FW_WARP_FIELDS[] = {
    {FW_FIELD(fw_warp_request, mesh, MESH), .is_required = true, .example = "head.obj", .help = "The mesh that moves."},
    {"landmarks", FW_FIELD_DATA, .is_required = true, .schema = "Locations", .example = "head.landmarks.json",
     .help = "Places on `mesh`: vertex numbers, points, or a landmark file."},
    {FW_GROUP(fw_warp_request, settings, KERNEL_FIELDS)},
    {FW_FIELD(fw_warp_request, align, CHOICE), .choices = FW_ALIGN_NAMES, .first_choice = FW_ALIGN_NONE,
     .example = "rigid",
     .help = "First takes the pose out of the targets: rotation and translation, and for `similarity` scale. A "
             "`reference` is brought to `mesh` by the part of the head that stays still. The default is `rigid` for a "
             "`reference` with faces, and else `none`."},
    {FW_FIELD(fw_warp_request, strength, NUMBER), FW_ANY_NUMBER, .initial = "1", .example = "1.25",
     .help = "Multiplies the whole motion."},
    {FW_FIELD(fw_warp_request, weights, WEIGHTS), .example = "'{\"half\": \"+x\", \"width\": 2}'",
     .help = "A factor for each vertex's motion: a number, a list, groups, a half or strokes."},
    {0},
};

static const void *build_rbf(fw_context *ctx, fw_arena *home, const void *plan) {
    return fw_factorize_plan(ctx, home, plan);
}

static const fw_rbf *find_rbf(fw_op *op, const fw_warp_request *warp) {
    const fw_landmark_list *landmarks = &warp->landmarks;
    fw_warp_plan plan = {warp->mesh->mesh,
                         {landmarks->locations, landmarks->count, landmarks->numbers},
                         warp->settings,
                         op->vector_path};
    fw_drop_unused_settings(op->ctx, &plan.settings);
    if (!fw_expect_warp(op->ctx, plan.mesh, landmarks->count, &plan.settings))
        return NULL;
    fw_warn_of_far_landmarks(op->ctx, landmarks, plan.mesh);

    fw_digest mesh_key = fw_plan_uses_surface(&plan) ? fw_input_mesh_key(warp->mesh) : (fw_digest){0};
    fw_digest key = fw_plan_digest(&plan, &mesh_key);
    return fw_op_solver(op, "factorize", &key, build_rbf, &plan);
}

static void note_settings(fw_findings *findings, const fw_warp_request *warp, const fw_rbf_settings *settings) {
    fw_as_setting(fw_note_text(findings, "kernel", FW_KERNEL_NAMES[settings->kernel]));
    if (settings->c > 0)
        fw_as_setting(fw_note_number(findings, "c", settings->c));
    if (settings->layers > 0)
        fw_as_setting(fw_note_count(findings, "layers", settings->layers));
    fw_as_setting(fw_note_text(findings, "polynomial", FW_POLYNOMIAL_NAMES[settings->polynomial - FW_POLYNOMIAL_NONE]));
    fw_as_setting(fw_note_number(findings, "smoothing", settings->smoothing));
    fw_as_setting(fw_note_text(findings, "align", fw_align_name(warp->align)));
    fw_as_setting(fw_note_number(findings, "strength", warp->strength));
}

const fw_rbf *fw_op_factorize(fw_op *op, const fw_warp_request *warp) {
    const fw_rbf *rbf = warp->rbf ? warp->rbf : find_rbf(op, warp);
    if (!rbf)
        return NULL;
    note_settings(&op->findings, warp, &rbf->settings);
    fw_note_number(&op->findings, "condition", rbf->lu.condition);
    return rbf;
}

void fw_review_field(fw_context *ctx, const fw_warp_request *warp, const fw_rbf *rbf, const fw_vec3 *moves,
                     const fw_vec3 *field) {
    if (fw_common_weight(&warp->weights) != 0)
        fw_review_warp(ctx, &(fw_warp_outcome){warp->mesh->mesh, rbf, warp->landmarks.numbers, moves, field,
                                               warp->weights.values});
}

bool fw_fail_citing_landmarks(fw_context *ctx, const fw_landmark_list *landmarks, const fw_rbf *rbf,
                              const fw_vec3 *displacements) {
    if (ctx->error.code != FW_ERROR_CONFLICTING_LANDMARKS || !landmarks->numbers)
        return false;
    double widest = 0;
    for (size_t i = 0; i < landmarks->count; i++) {
        uint32_t first = rbf->landmark_of_centre[rbf->centre_of_landmark[i]];
        double gap = fw_distance(displacements[i], displacements[first]);
        if (gap > widest)
            fw_set_error(ctx, FW_ERROR_CONFLICTING_LANDMARKS,
                         "%s and %s are in the same place but have different targets",
                         fw_cite_landmark(landmarks, first).text, fw_cite_landmark(landmarks, i).text);
        widest = fw_max(widest, gap);
    }
    return false;
}
