#include "facewarp/facewarp.h"
#include "support.h"

/* Two squares with a hundredth between them. Vertices 1 and 4 face each other across the gap. */
static const double LIPS[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1.01, 0, 0, 2, 0, 0, 2, 1, 0, 1.01, 1, 0};
static const uint32_t CORNERS[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const uint32_t STARTS[] = {0, 4, 8};
static const uint32_t FACING[] = {1, 4};

/* Lifts vertex 4 and holds vertex 1. Tells whether that gave the warning, and how high vertex 0 rose. */
static bool warns(const char *kernel, double c, const char *code, double *rise) {
    fw_session *session = fw_session_create(NULL, NULL);
    fw_model *model = fw_model_create(session, LIPS, 8, CORNERS, STARTS, 2);
    fw_warp_options options = fw_warp_defaults();
    options.kernel = kernel;
    options.c = c;
    fw_warp *warp = fw_warp_at_vertices(session, model, FACING, 2, &options);
    double moved[FW_LENGTH(LIPS)] = {0};
    if (strcmp(code, "ill_conditioned") != 0) {
        EXPECT(fw_warp_apply(session, warp, (const double[]){0, 0, 0, 0, 0, 1}, NULL, moved));
        EXPECT_NEAR(moved[3 * 4 + 2], 1, 1e-9);
    }
    *rise = moved[2];
    bool found = false;
    for (size_t i = 0; fw_session_warning(session, i); i++)
        found |= strcmp(fw_session_warning(session, i)->code, code) == 0;
    fw_warp_free(warp);
    fw_model_free(model);
    fw_session_free(session);
    return found;
}

TEST(the_library_parts_lips_by_default) {
    double rise = 1;
    EXPECT(!warns(NULL, 1, "landmarks_pulled_apart", &rise) && rise == 0);
}

TEST(the_library_warns_as_the_service_does) {
    double rise = 0;
    EXPECT(warns("gaussian", 1, "landmarks_pulled_apart", &rise));
    EXPECT(warns("gaussian", 1, "overshoot", &rise) && rise < -3);
    EXPECT(warns("gaussian", 1e5, "ill_conditioned", &rise));
}
