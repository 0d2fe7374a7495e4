/* Headers and bodies. An input is one header, on a line, and then the body that it describes. */
#include "base/text.h"
#include "fuzz.h"
#include "http/compress.h"
#include "http/multipart.h"
#include "http/origins.h"
#include "service/fields/accept.h"

#define MAX_UNPACKED FW_MIB

static bool try_multipart(fw_context *ctx, fw_arena *arena, const char *type, fw_bytes body) {
    FW_SCOPED_BUFFER(parts, ctx);
    if (!fw_is_multipart(type) || !fuzz_outcome(ctx, fw_split_multipart(ctx, arena, type, body, &parts)))
        return false;
    const char *previous_end = body.data;
    for (size_t i = 0; i < parts.size / sizeof(fw_part); i++) {
        const fw_part *part = (const fw_part *)(const void *)parts.data + i;
        REQUIRE(fuzz_is_utf8(part->name) && (!part->filename || fuzz_is_utf8(part->filename)));
        REQUIRE(part->content.data > previous_end && part->content.size <= body.size);
        previous_end = part->content.data + part->content.size;
        REQUIRE(previous_end < body.data + body.size);
    }
    return true;
}

static bool try_unpacking(fw_context *ctx, const char *name, fw_bytes body) {
    FW_SCOPED_BUFFER(buffer, ctx);
    fw_coding coding = FW_CODING_IDENTITY;
    if (!fw_find_coding(fw_bytes_of(name), &coding) || coding == FW_CODING_IDENTITY || body.size == 0)
        return false;
    fw_buffer_append(&buffer, body.data, body.size);
    if (!fuzz_outcome(ctx, fw_unpack(ctx, coding, MAX_UNPACKED, "max-body", &buffer)))
        return false;
    REQUIRE(buffer.size <= MAX_UNPACKED);
    return true;
}

/* The body is packed as the header wishes, and must unpack to itself. */
static bool try_packing(fw_context *ctx, const char *accepted, fw_bytes body) {
    FW_SCOPED_BUFFER(buffer, ctx);
    fw_coding_wishes wishes = fw_no_coding_wishes();
    fw_add_coding_wishes(&wishes, accepted);
    fw_coding coding = fw_favourite_coding(&wishes);
    if (coding == FW_CODING_IDENTITY)
        return false;
    REQUIRE(strcasestr(accepted, fw_coding_name(coding)) || strchr(accepted, '*'));
    fw_buffer_append(&buffer, body.data, body.size);
    REQUIRE(fw_try_pack(ctx, coding, SIZE_MAX, &buffer) && fw_unpack(ctx, coding, body.size, "max-body", &buffer));
    REQUIRE(buffer.size == body.size && memcmp(fw_buffer_bytes(&buffer).data, body.data, body.size) == 0);
    return true;
}

static bool try_accept(fw_context *ctx, const char *accept) {
    fw_call call = {.ctx = ctx, .request = &(fw_request){.accept = accept}};
    fw_output_format format = fw_mesh_format(FW_FORMAT_OBJ);
    if (!fuzz_outcome(ctx, fw_follow_accept(&call, FW_RESULT_MESH, &format)))
        return false;
    REQUIRE(!accept[0] || strchr(accept, '*') || strcasestr(accept, format.info->media_type));
    return true;
}

static bool try_origins(fw_context *ctx, const char *list) {
    fw_origins origins = {0};
    if (!fuzz_outcome(ctx, fw_origins_add(ctx, &origins, list)))
        return false;
    for (size_t i = 0; i < origins.count; i++)
        REQUIRE(fw_origins_grant(&origins, origins.names[i]) && !strpbrk(origins.names[i], "\r\n *"));
    REQUIRE(origins.allows_any || !fw_origins_grant(&origins, "null"));
    return true;
}

bool fuzz_http(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    fw_bytes line = fw_next_piece(&input, '\n');
    fw_bytes name = fw_next_piece(&line, ':');
    const char *value = fw_arena_copy(ctx, arena, fw_trim(line));
    if (fw_equals_ignoring_case(name, "Content-Type"))
        return try_multipart(ctx, arena, value, input);
    if (fw_equals_ignoring_case(name, "Content-Encoding"))
        return try_unpacking(ctx, value, input);
    if (fw_equals_ignoring_case(name, "Accept-Encoding"))
        return try_packing(ctx, value, input);
    if (fw_equals_ignoring_case(name, "Accept"))
        return try_accept(ctx, value);
    return fw_equals_ignoring_case(name, "Origin") && try_origins(ctx, value);
}
