#include "formats/mesh_file.h"
#include "support.h"

/* Two nodes on one joint, each with a triangle. Only the first has a morph target, which moves its last two corners. */
static const char FILE_TEXT[] =
    "{\"asset\":{\"version\":\"2.0\"},\"skins\":[{\"joints\":[2]}],"
    "\"nodes\":[{\"mesh\":0,\"scale\":[2,2,2]},{\"mesh\":1,\"translation\":[0,0,1]},{\"children\":[0,1]}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"targets\":[{\"POSITION\":0}]}],"
    "\"extras\":{\"targetNames\":[\"grow\"]}},{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,"
    "\"uri\":\"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}";

static const fw_mesh *written(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_write_options *options) {
    FW_SCOPED_BUFFER(out, ctx);
    if (!fw_write_mesh(ctx, mesh, options, &out))
        return NULL;
    size_t size = out.size;
    const char *bytes = fw_buffer_keep(ctx, &out, arena);
    return bytes ? fw_read_mesh(ctx, arena, (fw_bytes){bytes, size}) : NULL;
}

/* Vertex 0 is in the mesh that has the target, and vertex 4 is not. */
TEST_EACH(an_own_shape_may_move_vertices_that_its_target_did_not, 2) {
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_bytes_of(FILE_TEXT));
    EXPECT_OK(mesh);
    const uint32_t vertices[] = {0, row ? 4 : 2};
    const fw_vec3 deltas[] = {fw_vec(1, 2, 3), fw_vec(4, 5, 6)};
    const fw_write_options options = {.format = FW_FORMAT_GLB, .own_shapes = &(fw_shape){"grow", 2, vertices, deltas}};
    const fw_mesh *result = written(ctx, arena, mesh, &options);
    EXPECT_OK(result);
    EXPECT(result->shape_count == 1 && result->shapes->count == 2);
    for (size_t i = 0; i < 2; i++) {
        EXPECT(result->shapes->vertices[i] == vertices[i]);
        EXPECT_NEAR_VEC(result->shapes->deltas[i], deltas[i], 0);
    }
}

TEST(own_shapes_stay_as_they_are_given_while_the_mesh_and_its_joint_turn) {
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_bytes_of(FILE_TEXT));
    EXPECT_OK(mesh);
    fw_vec3 moved[6];
    for (size_t v = 0; v < 6; v++)
        moved[v] = fw_vec(1 - 3 * mesh->positions[v].y, 3 * mesh->positions[v].x, 3 * mesh->positions[v].z);
    const fw_write_options options = {.format = FW_FORMAT_GLB, .positions = moved, .own_shapes = mesh->shapes};
    const fw_mesh *result = NULL;
    EXPECT_SURVIVES_NO_MEMORY((result = written(ctx, arena, mesh, &options)) != NULL);
    EXPECT(result->joint_count == 1 && result->influences[result->influence_starts[5]].weight == 1);
    EXPECT_NEAR_VEC(result->joints->rest.shift, fw_vec(1, 0, 0), 1e-9);
    EXPECT_NEAR_VEC(result->positions[4], moved[4], 1e-6);
    EXPECT_NEAR_VEC(result->shapes->deltas[0], fw_vec(2, 0, 0), 1e-6);
    EXPECT_NEAR_VEC(result->shapes->deltas[1], fw_vec(0, 2, 0), 1e-6);
}
