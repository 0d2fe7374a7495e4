#include "requests.h"

#include "base/text.h"
#include "formats/mesh_file.h"
#include "service/run.h"
#include "support.h"

static void write_dome(fw_buffer *text, uint32_t side, double height, double lift) {
    for (uint32_t v = 0; v < side * side; v++) {
        uint32_t column = v % side, row = v / side;
        double x = 4.0 * column / (side - 1), y = 4.0 * row / (side - 1), r2 = (x - 2) * (x - 2) + (y - 2) * (y - 2);
        fw_buffer_printf(text, "v %g %g %g\nvt %g %g\nvn 0 0 1\n", x, y, lift * exp(-r2) - height * r2, x / 4, y / 4);
    }
    for (uint32_t v = 1; v < side * (side - 1); v++) {
        if (v == 1 || v == side + 1)
            fw_buffer_printf(text, "g %s\n", v == 1 ? "chin" : "face");
        if (v % side == 0)
            continue;
        const uint32_t corners[] = {v, v + 1, v + side + 1, v + side};
        for (size_t k = 0; k < 4; k++)
            fw_buffer_printf(text, "%s%u/%u/%u%s", k ? "" : "f ", corners[k], corners[k], corners[k],
                             k < 3 ? " " : "\n");
    }
}

static fw_bytes sample_mesh(fw_context *ctx, fw_arena *arena, fw_bytes name, uint32_t side) {
    fw_bytes stem = fw_next_piece(&name, '.');
    FW_SCOPED_BUFFER(file, ctx);
    bool is_other = fw_equals_ignoring_case(stem, "other");
    write_dome(&file, side + is_other, is_other ? 0.25 : 0.2, fw_equals_ignoring_case(stem, "smile") ? 0.3 : 0);
    fw_buffer_append(&file, "", 1);
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, file.data);
    fw_shape smile = {"smile", 1, &(uint32_t){side * side / 2}, &(fw_vec3){.z = 0.3}};
    fw_write_options options = {.shapes = &smile, .shape_count = fw_equals_ignoring_case(stem, "rigged")};
    while (!fw_equals_ignoring_case(name, fw_format_info_of(options.format)->name))
        EXPECT(++options.format < FW_FORMAT_COUNT);
    file.size = 0;
    EXPECT_OK(fw_write_mesh(ctx, mesh, &options, &file));
    size_t size = file.size;
    return (fw_bytes){fw_buffer_keep(ctx, &file, arena), size};
}

fw_request request_of(fw_context *ctx, fw_arena *arena, const form parts, uint32_t side) {
    fw_part *made = FW_NEW(ctx, arena, fw_part, MAX_FORM_PARTS);
    size_t count = 0;
    for (; parts[2 * count]; count++) {
        const char *content = parts[2 * count + 1];
        made[count] = (fw_part){.name = parts[2 * count], .content = fw_bytes_of(content)};
        if (content[0] == '<' && !strchr(content, '>')) {
            made[count].filename = content + 1;
            made[count].content = sample_mesh(ctx, arena, fw_bytes_of(content + 1), side);
        }
    }
    return (fw_request){.parts = made, .part_count = count};
}

fw_service *start_service(fw_context *ctx, fw_arena *arena, const char *store) {
    fw_service_settings settings = {
        .limits = FW_DEFAULT_LIMITS, .memory = FW_GIB, .solver_cache = FW_GIB, .mesh_cache = FW_GIB, .store = store};
    fw_service *service = fw_service_create(ctx, arena, &settings);
    EXPECT_OK(service);
    return service;
}

static bool read_stream(fw_context *job, const fw_stream *stream, fw_buffer *out) {
    FW_SCOPED_BUFFER(piece, job);
    for (size_t size = 0; stream->next && size < stream->size; size += piece.size) {
        piece.size = 0;
        if (!stream->next(job, stream->state, &piece))
            return false;
        EXPECT(piece.size > 0);
        fw_buffer_append(out, piece.data, piece.size);
    }
    return true;
}

bool answer(fw_context *job, fw_service *service, const fw_operation *operation, const fw_request *request,
            fw_buffer *out) {
    fw_reply reply = {0};
    bool ok = fw_service_run(job, service, operation, request, &reply);
    if (ok) {
        fw_buffer_append(out, reply.summary.data, reply.summary.size);
        fw_buffer_append(out, reply.body.data, reply.body.size);
        ok = read_stream(job, &reply.stream, out);
    }
    fw_reply_release(&reply);
    return ok;
}
