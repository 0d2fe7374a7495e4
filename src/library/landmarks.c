#include "facewarp/landmarks.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/landmarks.h"

_Static_assert(FW_MODEL_LANDMARK_COUNT == FW_LANDMARK_COUNT, "the public count is the finder's");

static void copy_face(const fw_marks *marks, fw_model_face *face) {
    for (size_t i = 0; i < marks->count; i++) {
        const fw_mark *mark = &marks->items[i];
        fw_model_landmark *landmark = &face->landmarks[i];
        *landmark = (fw_model_landmark){mark->name, .doubt = marks->found->points[i].doubt, .triangle = mark->triangle};
        memcpy(landmark->position, mark->position.axis, sizeof landmark->position);
        memcpy(landmark->barycentric, mark->barycentric, sizeof landmark->barycentric);
    }

    const fw_face_frame *frame = &marks->found->frame;
    memcpy(face->origin, frame->origin.axis, sizeof face->origin);
    memcpy(face->left, frame->left.axis, sizeof face->left);
    memcpy(face->up, frame->up.axis, sizeof face->up);
    memcpy(face->forward, frame->forward.axis, sizeof face->forward);
    face->eye_span = frame->span;
}

bool fw_model_landmarks(fw_session *session, const fw_model *model, const fw_model_places *given, fw_model_face *face) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_landmarks_request request = {.find = true};
    fw_marks marks;
    bool ok = ctx && fw_argument_given(ctx, face, "face") && fw_take_model(&call, model, "model", &request.mesh) &&
              (!given || given->count == 0 || fw_take_places(&call, given, "given", model->mesh, &request.landmarks)) &&
              fw_op_landmarks(&call.op, &request, &marks) && fw_op_passes(&call.op);
    if (ok)
        copy_face(&marks, face);
    return ok;
}
