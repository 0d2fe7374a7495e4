#include "service/parts.h"
#include "service/run.h"
#include "support.h"

static const struct {
    const char *filename, *stem;
} FILES[] = {
    {"smile.obj", "smile"}, {"C:\\heads\\jaw.open.ply", "jaw.open"}, {"v1.2/blink", "blink"}, {".obj", ".obj"}, {0},
};

static bool name_the_shapes(fw_call *call) {
    fw_json shapes = fw_json_member(&call->fields, "shapes");
    FW_JSON_EACH (item, &shapes) {
        fw_json mesh = fw_json_member(&item, "mesh");
        const char *stem = NULL;
        if (!fw_referenced_file_stem(call, &mesh, &stem))
            return false;
        fw_buffer_printf(&call->reply->body, "%s;", stem ? stem : "(none)");
    }
    return fw_end_decoding(call);
}

TEST_EACH(repeated_parts_keep_their_order_and_their_files_names, FW_LENGTH(FILES)) {
    fw_operation operation = {(const fw_field[]){{"shapes", .kind = FW_FIELD_MESH_LIST}, {0}}, .run = name_the_shapes};
    fw_part parts[] = {{.name = "shapes", .filename = "first.obj", .content = fw_bytes_of("v 0 0 0")},
                       {.name = "shapes", .filename = FILES[row].filename, .content = fw_bytes_of("v 1 1 1")}};
    fw_service service = {.settings.limits = FW_DEFAULT_LIMITS};
    fw_reply reply = {0};
    FW_SCOPED_BUFFER(expected, ctx);
    fw_buffer_printf(&expected, "first;%s;", FILES[row].stem ? FILES[row].stem : "(none)");
    EXPECT_OK(fw_service_run(ctx, &service, &operation, &(fw_request){.parts = parts, .part_count = 2}, &reply));
    EXPECT(reply.body.size == expected.size && memcmp(reply.body.data, expected.data, expected.size) == 0);
    fw_reply_release(&reply);
}

static bool cancel_between_two_references(fw_call *call) {
    fw_json mesh = fw_json_member(&call->fields, "mesh");
    EXPECT(fw_referenced_part(call, &mesh) == &call->request->parts[0]);
    fw_context_stop(call->ctx, FW_ERROR_CANCELLED);
    return fw_referenced_part(call, &mesh);
}

TEST(a_cancelled_request_follows_no_more_references) {
    fw_operation operation = {(const fw_field[]){{"mesh", .kind = FW_FIELD_MESH}, {0}},
                              .run = cancel_between_two_references};
    fw_request request = {.parts = &(fw_part){.name = "mesh", .content = fw_bytes_of("v 0 0 0")}, .part_count = 1};
    fw_service service = {.settings.limits = FW_DEFAULT_LIMITS};
    fw_reply reply = {0};
    EXPECT_ERROR(fw_service_run(ctx, &service, &operation, &request, &reply), FW_ERROR_CANCELLED, "cancelled");
    fw_reply_release(&reply);
}
