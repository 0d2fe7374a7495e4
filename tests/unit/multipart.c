#include "http/multipart.h"

#include "support.h"

#define TYPE "multipart/form-data; boundary=X"
#define PART(parameters, content) "--X\r\nContent-Disposition: form-data; " parameters "\r\n\r\n" content "\r\n"
#define END "--X--\r\n"

/* The parts as "name(filename)=content|", or NULL. The body is in a block of its exact size, for ASan to guard. */
static const char *split(fw_context *ctx, fw_arena *arena, const char *type, fw_bytes body) {
    FW_SCOPED_BUFFER(parts, ctx);
    FW_SCOPED_BUFFER(text, ctx);
    body.data = memcpy(FW_NEW(ctx, arena, char, body.size), body.data, body.size);
    if (!fw_split_multipart(ctx, arena, type, body, &parts))
        return NULL;
    for (size_t i = 0; i < parts.size / sizeof(fw_part); i++) {
        const fw_part *part = (fw_part *)parts.data + i;
        fw_buffer_printf(&text, "%s(%s)=%.*s|", part->name, part->filename ? part->filename : "",
                         (int)part->content.size, part->content.data);
    }
    return fw_buffer_keep(ctx, &text, arena);
}

static const struct {
    const char *type, *body, *parts;
} GOOD[] = {
    {TYPE, PART("name=\"a\"", "1") PART("name=\"b\"; filename=\"f.obj\"", "v\r\n") END, "a()=1|b(f.obj)=v\r\n|"},
    {"Multipart/Form-Data; Boundary=\"X\"; charset=utf-8", PART("name=a; filename=f; filename*=utf-8''g", "1") END,
     "a(g)=1|"},
    {TYPE, "preamble\r\n" PART("name=a", "") "--X--\r\n\r\nepilogue", "a()=|"},
    {TYPE, "--X \ncontent-disposition:form-data;name=a\n\n1\r\n--X--", "a()=1\r|"},
    {TYPE, PART("filename=\"C:\\a;name=b\"; name=\"c\"", "1") END, "c(C:\\a;name=b)=1|"},
    {TYPE, PART("name=a", "1--X\r\n--XY\r\n--") END, "a()=1--X\r\n--XY\r\n--|"},
    {TYPE, END, ""},
};

TEST_EACH(reads_what_clients_send, FW_LENGTH(GOOD)) {
    const char *parts = split(ctx, arena, GOOD[row].type, fw_bytes_of(GOOD[row].body));
    EXPECT_OK(parts && fw_is_multipart(GOOD[row].type));
    ck_assert_str_eq(parts, GOOD[row].parts);
}

static const struct {
    const char *type, *body, *words;
} BAD[] = {
    {"multipart/form-data", END, "needs a boundary"},
    {TYPE "Y", PART("name=a", "1") END, "does not have the boundary"},
    {TYPE, PART("name=a", "1") PART("name=b", "2"), "cut off in part 2"},
    {TYPE, PART("filename=a", "1") END, "part 1 has no Content-Disposition with a name"},
    {TYPE, "--X\r\n" END, "part 1 has no"},
    {TYPE, PART("name=a\r\nContent-Transfer-Encoding: base64", "MQ==") END, "plain bytes"},
};

TEST_EACH(names_what_is_wrong, FW_LENGTH(BAD)) {
    EXPECT_ERROR(split(ctx, arena, BAD[row].type, fw_bytes_of(BAD[row].body)), FW_ERROR_INVALID_REQUEST,
                 BAD[row].words);
}

TEST(a_body_cut_anywhere_is_refused) {
    for (size_t size = 0; size < strlen(GOOD[0].body) - strlen("\r\n"); size++)
        EXPECT_ERROR(split(ctx, arena, TYPE, (fw_bytes){GOOD[0].body, size}), FW_ERROR_INVALID_REQUEST, "body");
}

TEST_EACH(the_number_of_parts_is_limited, 2) {
    FW_SCOPED_BUFFER(body, ctx);
    for (size_t i = 0; i < FW_MAX_PARTS + (size_t)row; i++)
        fw_buffer_puts(&body, PART("name=a", "1"));
    fw_buffer_puts(&body, END);
    EXPECT((split(ctx, arena, TYPE, fw_buffer_bytes(&body)) == NULL) == row);
    EXPECT(ctx->error.code == (row ? FW_ERROR_LIMIT_EXCEEDED : FW_OK));
}
