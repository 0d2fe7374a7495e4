/* Files that are made to be awkward. Those that are large would take hours if a reader's time grew faster than they. */
#include "formats/lists/landmarks.h"
#include "formats/lists/weight_table.h"
#include "formats/mesh_file.h"
#include "http/multipart.h"
#include "support.h"

#define GLTF_START "{\"asset\":{\"version\":\"2.0\"},"
#define GLTF_ACCESSOR "\"accessors\":[{\"componentType\":5126,\"count\":3,\"type\":\"VEC3\""
#define GLTF_PRIMITIVE "{\"attributes\":{\"POSITION\":0}}"

static void repeat(fw_buffer *text, const char *piece, size_t times) {
    for (size_t i = 0; i < times; i++)
        fw_buffer_puts(text, piece);
}

static const fw_mesh *convert(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_write_options options) {
    FW_SCOPED_BUFFER(out, ctx);
    EXPECT_OK(fw_write_mesh(ctx, mesh, &options, &out));
    size_t size = out.size;
    const fw_mesh *copy = fw_read_mesh(ctx, arena, (fw_bytes){fw_buffer_keep(ctx, &out, arena), size});
    EXPECT_OK(copy);
    return copy;
}

TEST_EACH(the_largest_coordinate_survives_every_format, FW_FORMAT_F32) {
    const fw_mesh *mesh = mesh_from_obj(ctx, arena, "v 1e30 0 0\nv 0 -1e30 0\nv 0 0 1\nf 1 2 3\n");
    mesh = convert(ctx, arena, mesh, (fw_write_options){.format = (fw_format)row});
    EXPECT_NEAR_VEC(mesh->positions[0], fw_vec(1e30, 0, 0), 1e23);
    EXPECT_NEAR_VEC(mesh->positions[1], fw_vec(0, -1e30, 0), 1e23);
}

TEST(tells_json_with_many_stray_keys_and_blanks) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_buffer_puts(&text, "{");
    repeat(&text, "\"asset\"", 1000000);
    fw_buffer_puts(&text, "\"meshes\" :");
    repeat(&text, " ", 8000000);
    EXPECT(fw_detect_format(fw_buffer_bytes(&text)) == FW_FORMAT_GLTF);
}

TEST(reads_a_row_with_a_long_indent_and_many_hash_marks) {
    FW_SCOPED_BUFFER(text, ctx);
    FW_SCOPED_BUFFER(found, ctx);
    fw_buffer_puts(&text, "x,y,z,note\n");
    repeat(&text, " ", 2000000);
    fw_buffer_puts(&text, "1,2,3,");
    repeat(&text, "a # ", 400000);
    EXPECT_OK(
        fw_read_landmark_table(&(fw_landmark_file){ctx, arena, 1, NULL, false, &found, false}, fw_buffer_bytes(&text)));
    EXPECT(found.size == sizeof(fw_listed_landmark));
    EXPECT_NEAR_VEC(((const fw_listed_landmark *)(void *)found.data)->point, fw_vec(1, 2, 3), 0);
}

TEST_EACH(a_table_of_empty_rows_can_be_cancelled, 2) {
    FW_SCOPED_BUFFER(text, ctx);
    repeat(&text, row ? "\"\n\"\n" : "\n", 200000);
    fw_buffer_puts(&text, "0.5\n");
    double weight = 0;
    EXPECT_OK(fw_read_weight_table(ctx, fw_buffer_bytes(&text), 1, &weight) && weight == 0.5);
    fw_context_stop(ctx, FW_ERROR_CANCELLED);
    EXPECT_ERROR(fw_read_weight_table(ctx, fw_buffer_bytes(&text), 1, &weight), FW_ERROR_CANCELLED, "cancelled");
}

TEST(passes_over_gltf_names_that_are_deep_objects) {
    FW_SCOPED_BUFFER(name, ctx);
    FW_SCOPED_BUFFER(text, ctx);
    repeat(&name, "{\"a\":", 29);
    fw_buffer_puts(&name, "0");
    repeat(&name, "}", 29);
    fw_buffer_puts(&text, GLTF_START GLTF_ACCESSOR "}],\"nodes\":[");
    for (int node = 0; node < 100; node++)
        fw_buffer_printf(&text, "%s{\"mesh\":0,\"name\":%.*s}", node ? "," : "", (int)name.size, name.data);
    fw_buffer_printf(&text, "],\"meshes\":[{\"primitives\":[" GLTF_PRIMITIVE "],\"name\":%.*s}]}", (int)name.size,
                     name.data);
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_buffer_bytes(&text));
    EXPECT_OK(mesh);
    EXPECT(mesh->face_count == 100 && mesh->group_count == 0);
}

TEST_EACH(limits_a_gltf_object_but_not_its_extras, 2) {
    FW_SCOPED_BUFFER(text, ctx);
    fw_buffer_printf(&text, GLTF_START GLTF_ACCESSOR ",%s", row ? "\"extras\":{" : "");
    for (int key = 0; key < 1000; key++)
        fw_buffer_printf(&text, "%s\"key%d\":0", key ? "," : "", key);
    fw_buffer_printf(&text, "%s}],\"meshes\":[{\"primitives\":[" GLTF_PRIMITIVE "]}]}", row ? "}" : "");
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_buffer_bytes(&text));
    if (row)
        EXPECT_OK(mesh && mesh->vertex_count == 3);
    else
        EXPECT_ERROR(mesh, FW_ERROR_LIMIT_EXCEEDED, "accessors[0]: 1003 members");
}

TEST(gltf_primitives_still_share_positions_that_are_also_normals) {
    /* The unit vectors, as normalized bytes. */
    fw_bytes text = fw_bytes_of(
        GLTF_START
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5120,\"normalized\":true,\"count\":3,"
        "\"type\":\"VEC3\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],"
        "\"buffers\":[{\"byteLength\":9,\"uri\":\"data:;base64,fwAAAH8AAAB/\"}],\"meshes\":[{\"primitives\":["
        "{\"attributes\":{\"POSITION\":0,\"NORMAL\":0}}," GLTF_PRIMITIVE "]}]}");
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, text);
    EXPECT_OK(mesh && mesh->vertex_count == 3);
    fw_vec3 moved[] = {fw_vec(2, 0, 0), fw_vec(0, 1, 0), fw_vec(0, 0, 1)};
    mesh = convert(ctx, arena, mesh, (fw_write_options){.format = FW_FORMAT_GLB, .positions = moved});
    EXPECT(mesh->vertex_count == 3 && mesh->face_count == 2);
    EXPECT_NEAR_VEC(mesh->positions[0], moved[0], 0);
}

static const struct {
    const char *text, *words;
} REMARKS[] = {
    {"// head\n\n/* v2 */\n{\"vertices\":[[0,0,0]]}", "has a comment on line 1"},
    {"{\"groups\":\"//\",\n\"vertices\":[[0,0,0]] // chin\n}", "has a comment on line 2"},
    {"```json\n{\"vertices\":[[0,0,0]]}\n```\n", "has a Markdown fence on line 1"},
};

TEST_EACH(names_a_remark_in_json, FW_LENGTH(REMARKS)) {
    EXPECT_ERROR(fw_read_mesh(ctx, arena, fw_bytes_of(REMARKS[row].text)), FW_ERROR_INVALID_JSON, REMARKS[row].words);
}

static bool cancel_on_lookup(void *self, fw_bytes name, fw_bytes *content) {
    (void)name;
    fw_context *ctx = self;
    EXPECT_MSG(ctx->stop_cause == FW_OK, "a file was looked up after the cancellation");
    fw_context_stop(ctx, FW_ERROR_CANCELLED);
    *content = fw_bytes_of("data");
    return true;
}

TEST(looking_up_a_gltfs_files_can_be_cancelled) {
    fw_bytes text = fw_bytes_of(GLTF_START "\"buffers\":[{\"uri\":\"a.bin\"},{\"uri\":\"b.bin\"}]}");
    fw_companions companions = {.find = cancel_on_lookup, .self = ctx};
    EXPECT_ERROR(fw_read_mesh_with(ctx, arena, text, &companions), FW_ERROR_CANCELLED, "cancelled");
}

TEST(writing_gltf_shapes_can_be_cancelled) {
    FW_SCOPED_BUFFER(out, ctx);
    const fw_mesh *mesh = grid_mesh(ctx, arena, 2);
    fw_shape shape;
    EXPECT_OK(fw_shape_from_deltas(ctx, arena, "smile", mesh->positions, mesh->vertex_count, &shape));
    fw_write_options options = {.format = FW_FORMAT_GLB, .shapes = &shape, .shape_count = 1};
    fw_context_stop(ctx, FW_ERROR_CANCELLED);
    EXPECT_ERROR(fw_write_mesh(ctx, mesh, &options, &out), FW_ERROR_CANCELLED, "cancelled");
}

TEST(marks_a_group_whose_runs_all_overlap) {
    const uint32_t side = 700;
    fw_mesh *mesh = grid_mesh(ctx, arena, side);
    mesh->group_count = 300000;
    mesh->groups = FW_NEW(ctx, arena, fw_group, mesh->group_count);
    /* Together they leave out the first row of faces. */
    for (size_t g = 0; g < mesh->group_count; g++) {
        size_t first = side - 1 + g % 1000;
        mesh->groups[g] = (fw_group){"skin", FW_GROUP_PLAIN, first, g % 2 ? mesh->face_count - first : 1};
    }
    bool *is_member = FW_NEW(ctx, arena, bool, mesh->vertex_count);
    EXPECT_OK(fw_mesh_mark_group(ctx, mesh, "skin", is_member));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        EXPECT(is_member[v] == (v >= side));
}

TEST(splits_a_form_that_is_nearly_all_boundary) {
    FW_SCOPED_BUFFER(body, ctx);
    FW_SCOPED_BUFFER(parts, ctx);
    fw_buffer_puts(&body, "----\r\nContent-Disposition: form-data; name=a\r\n\r\nx");
    repeat(&body, "-", 100000);
    fw_buffer_puts(&body, "\r\n----x----\r\n------");
    EXPECT_OK(fw_split_multipart(ctx, arena, "multipart/form-data; boundary=--", fw_buffer_bytes(&body), &parts));
    EXPECT(parts.size == sizeof(fw_part) && ((const fw_part *)(void *)parts.data)->content.size == 100012);
}
