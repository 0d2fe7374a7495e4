#include "formats/shape_list.h"

#include "base/text.h"
#include "fixtures.h"
#include "formats/fbx/file.h"
#include "formats/fbx/scene.h"
#include "formats/gltf/scene.h"

#define PUPPET "tests/fuzz/corpus/fbx/puppet.fbx"

/* A triangle with the shapes a, b and c, whose weights are set in every way that glTF and VRM have. */
static const char AVATAR[] =
    "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0,\"weights\":[4,5,6]}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"targets\":[{\"POSITION\":0},{\"POSITION\":3},"
    "{\"POSITION\":0}]}],\"weights\":[1,2,3],\"extras\":{\"targetNames\":[\"a\",\"b\",\"c\"]}}],"
    "\"animations\":[{\"samplers\":[{\"input\":1,\"output\":2}],\"channels\":[{\"sampler\":0,\"target\":{\"node\":0,"
    "\"path\":\"weights\"}}]},{\"samplers\":[{\"input\":1,\"output\":1}],\"channels\":[{\"sampler\":0,\"target\":{"
    "\"path\":\"pointer\",\"extensions\":{\"KHR_animation_pointer\":{\"pointer\":\"/nodes/0/weights/2\"}}}}]}],"
    "\"extensions\":{\"VRM\":{\"blendShapeMaster\":{\"blendShapeGroups\":[{\"binds\":[{\"mesh\":0,\"index\":1},"
    "{\"mesh\":0,\"index\":2}]}]}},\"VRMC_vrm\":{\"expressions\":{\"preset\":{\"aa\":{\"morphTargetBinds\":["
    "{\"node\":0,\"index\":0}]}}}}},"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
    "{\"bufferView\":0,\"componentType\":5126,\"count\":1,\"type\":\"SCALAR\"},"
    "{\"bufferView\":0,\"byteOffset\":12,\"componentType\":5126,\"count\":3,\"type\":\"SCALAR\"},"
    "{\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,"
    "\"uri\":\"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}";

static const fw_shape LIFT = {NULL, 1, (const uint32_t[]){0}, (const fw_vec3[]){{{0, 0, 2}}}};

static const fw_mesh *listed(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_format format,
                             const fw_listed_shape *list, size_t count) {
    FW_SCOPED_BUFFER(out, ctx);
    if (!fw_write_shape_list(ctx, mesh, &(fw_write_options){.format = format}, list, count, &out))
        return NULL;
    size_t size = out.size;
    const char *bytes = fw_buffer_keep(ctx, &out, arena);
    return bytes ? fw_read_mesh(ctx, arena, (fw_bytes){bytes, size}) : NULL;
}

static double reach_of(const fw_shape *shape) {
    double reach = 0;
    for (size_t i = 0; i < shape->count; i++)
        reach = fw_max(reach, fw_length(shape->deltas[i]));
    return reach;
}

static const struct {
    const char *file;
    fw_format format;
} ROUTES[] = {{PUPPET, FW_FORMAT_FBX},
              {"tests/fuzz/corpus/fbx/puppet_text.fbx", FW_FORMAT_FBX},
              {"tests/fuzz/corpus/fbx/puppet_text.fbx", FW_FORMAT_JSON},
              {"tests/fuzz/corpus/gltf/morphs.glb", FW_FORMAT_GLB},
              {"tests/fuzz/corpus/gltf/morphs.glb", FW_FORMAT_FBX}};

TEST_EACH(shapes_swap_places_and_names_around_a_new_one, FW_LENGTH(ROUTES)) {
    const fw_mesh *mesh = fixture_mesh(ctx, arena, ROUTES[row].file), *result = NULL;
    const fw_listed_shape list[] = {{"smile", 1, NULL}, {"lift", FW_NONE, &LIFT}, {"blink", 0, NULL}};
    EXPECT_SURVIVES_NO_MEMORY(result = listed(ctx, arena, mesh, ROUTES[row].format, list, 3));
    EXPECT(result->shape_count == 3);
    for (size_t k = 0; k < 3; k++) {
        EXPECT(strcmp(result->shapes[k].name, list[k].name) == 0);
        EXPECT_NEAR(reach_of(&result->shapes[k]), k == 1 ? 2 : reach_of(&mesh->shapes[list[k].own]), 1e-6);
    }

    result = listed(ctx, arena, mesh, ROUTES[row].format, list, 0);
    EXPECT_OK(result && result->shape_count == 0);
}

TEST(an_fbx_keeps_the_curves_of_the_shapes_that_stay) {
    const fw_mesh *mesh =
        listed(ctx, arena, fixture_mesh(ctx, arena, PUPPET), FW_FORMAT_FBX, &(fw_listed_shape){"wink", 1, NULL}, 1);
    const fw_fbx_scene *scene = fw_fbx_survey(fw_fbx_open(ctx, arena, mesh->file->bytes));
    const size_t *counts = scene->document.counts;
    EXPECT(counts[FW_FBX_CHANNEL] == 1 && counts[FW_FBX_SHAPE] == 1 && counts[FW_FBX_CURVE_NODE] == 3 &&
           counts[FW_FBX_CURVE] == 4);

    const fw_fbx_object *node = fw_fbx_first_child(scene->instances[0].channels[0].link->child, FW_FBX_CURVE_NODE);
    fw_fbx_array values;
    EXPECT_OK(fw_fbx_read_array(scene->document.tree, arena, fw_fbx_first_child(node, FW_FBX_CURVE)->record,
                                "KeyValueFloat", 1, &values));
    EXPECT(values.count == 2 && values.numbers[0] == 50);
}

static bool has(const fw_mesh *mesh, const char *text) {
    return fw_contains(mesh->file->bytes, text);
}

TEST(a_gltf_renumbers_weights_animations_and_expressions) {
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, fw_bytes_of(AVATAR));
    const fw_mesh *result =
        listed(ctx, arena, mesh, FW_FORMAT_GLTF, (const fw_listed_shape[]){{"c", 2, NULL}, {"z", 0, NULL}}, 2);
    EXPECT_OK(result);
    EXPECT(has(result, "\"weights\":[6,4]") && has(result, "\"weights\":[3,1]") && has(result, "[\"c\",\"z\"]"));
    EXPECT(has(result, "\"binds\":[{\"mesh\":0,\"index\":0}]") && has(result, "[{\"node\":0,\"index\":1}]"));
    EXPECT(has(result, "/nodes/0/weights/0"));

    /* The key was 1, 0, 0. */
    fw_gltf_decoder decoder = {ctx, ((const fw_gltf_scene *)result->file->layout)->document, 0};
    const double *key = fw_gltf_decode(&decoder, arena, 2, 2, 1);
    EXPECT_OK(key && key[0] == 0 && key[1] == 1);

    result = listed(ctx, arena, mesh, FW_FORMAT_GLTF, NULL, 0);
    EXPECT_OK(result && has(result, "\"blendShapeGroups\":[]") && has(result, "\"aa\":{}"));
    EXPECT(!has(result, "animations") && !has(result, "weights") && !has(result, "targets"));
}
