/* Refuses each allocation of a whole request in turn. */
#include <stdio.h>

#include "http/coding.h"
#include "http/multipart.h"
#include "requests.h"
#include "service/run.h"
#include "support.h"

enum {
    SIDE = 5
};

typedef struct scenario {
    const fw_operation *operation;
    form parts;
    fw_coding coding; /* if any, the parts go as a packed multipart body */
    bool uses_store;  /* which then holds the dome, and a part whose content is "id" names it */
    const char *file; /* if any, its content is that of the first part */
} scenario;

#define MARKS "[0, 4, 12, 20, 24]"
#define PLACES "[[0,0,-1.6], [4,0,-1.6], [2,2,0], [0,4,-1.6], [4,4,-1.6], [2,0,-0.8]]"
#define MOVES "[[0,0,0], [0,0,0], [0,0,0.3], [0,0,0], [0,0.1,0]]"
#define WARP "landmarks", MARKS, "displacements", MOVES
#define QUICK_WARP WARP, "kernel", "gaussian"
#define STROKES                                                                                                        \
    "{\"strokes\": [{\"points\": [12, [1,2,0]], \"radius\": 2, \"mirror\": \"x\"},"                                    \
    "{\"points\": [7], \"radius\": 2, \"mode\": \"smooth\"}, {\"points\": [6], \"radius\": 1, \"mode\": \"erase\"}]}"
#define FRAMES                                                                                                         \
    "[[[0,0,-1.6], [4,0,-1.6], [2,2,0], [0,4,-1.6], [4,4,-1.6]], [[0,0,-1.6], [4,0,-1.6], null, [0,4,-1.6],"           \
    "[4,4,-1.6]], [[0,0,-1.5], [4,0,-1.5], [2,2,0.4], [0,4,-1.5], [4,4,-1.5]]]"
/* Too small to be searched for a face, which would take thousands of allocations. */
#define SCRAP                                                                                                          \
    "{\"vertices\": [[-1, 0, 0], [1, 0, 0], [0, 1, 0]], \"faces\": [[0, 1, 2]], "                                      \
    "\"shapes\": [{\"name\": \"cheekPuff\", \"deltas\": [[0, 0, 1], [0, 0, 1], [0, 0, 1]]}]}"
#define TAKE "landmarks", MARKS, "frames", FRAMES
#define NAMED_MARKS "landmarks", "name,vertex\na,0\nb,12\n"
/* A triangle whose buffer is a part of its own, and which two nodes share. */
#define LINKED_GLTF                                                                                                    \
    "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [{\"uri\": \"a.bin\", \"byteLength\": 36}],"                     \
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"images\": [{\"uri\": \"a.png\"}],"                      \
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}],"                 \
    "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"                                           \
    "\"nodes\": [{\"mesh\": 0, \"children\": [1]}, {\"mesh\": 0, \"translation\": [0, 0, 1.0000000000000002]}]}"
#define ONE_MOVE "landmarks", "[0]", "displacements", "[[0,0,1]]"
#define TURN                                                                                                           \
    "landmarks", "[[0,0,0], [1,0,0], [0,1,0], [0,0,1]]", "targets", "[[0,0,0], [0,2,0], [-2,0,0], [0,0,2]]", "kernel", \
        "linear"
#define DRESSED_OBJ "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\ns 1\nf 1 3 2\nusemtl skin\nf 1/1 2/1 3/1\n"
#define AVATAR                                                                                                         \
    "{\"asset\": {\"version\": \"2.0\"}, \"extensions\": {\"VRM\": {}, \"VRMC_vrm\": {}},"                             \
    "\"accessors\": [{\"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}], \"nodes\": [{\"mesh\": 0}],"        \
    "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}]}"

static const scenario SCENARIOS[] = {
    {&FW_DEFORM, .parts = {"mesh", DRESSED_OBJ, "a.mtl", "newmtl skin\nmap_Kd -s 2 2 -clamp on a.png\n", "a.png",
                           "\x89PNG\n", ONE_MOVE, "format", "glb", "as_shape", "up"}},
    {&FW_DEFORM, .parts = {"mesh", AVATAR, ONE_MOVE, "format", "vrm", "as_shape", "up"}},
    {&FW_BLEND, .parts = {"mesh", DRESSED_OBJ, "sources", AVATAR, "units", "cm"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", WARP}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", WARP, "kernel", "layered", "weights", STROKES}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", WARP, "kernel", "surface", "format", "f32"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", WARP, "kernel", "thin_plate", "strength", "40"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", "landmarks", MARKS, "reference", "<smile.obj", "align", "rigid"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", QUICK_WARP}, .coding = FW_CODING_GZIP},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", QUICK_WARP}, .coding = FW_CODING_ZSTD},
    {&FW_DEFORM, .parts = {"mesh", "id", WARP}, .uses_store = true},
    {&FW_DEFORM, .parts = {"request", "{\"mesh\": {\"obj\": \"v 0 0 0\"}, \"weights\": \"@w\"}", "w", "50%", ONE_MOVE}},

    /* Each format written back, written from another, and read for another. */
    {&FW_DEFORM, .parts = {"mesh", "<rigged.json", QUICK_WARP, "as_shape", "lift"}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.glb", QUICK_WARP}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.glb", QUICK_WARP, "as_shape", "smile"}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.json", QUICK_WARP, "as_shape", "smile"}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.gltf", QUICK_WARP, "as_shape", "lift"}},
    {&FW_DEFORM, .parts = {"mesh", "", QUICK_WARP}, .file = "tests/fuzz/corpus/gltf/meshopt.glb"},
    {&FW_DEFORM, .parts = {"mesh", "", QUICK_WARP}, .file = "tests/fuzz/corpus/gltf/draco.glb"},
    {&FW_DEFORM, .parts = {"mesh", "", QUICK_WARP, "as_shape", "lift"},
     .file = "tests/fuzz/corpus/gltf/draco_sequential.glb"},
    {&FW_DEFORM, .parts = {"mesh", LINKED_GLTF, "a.bin", "AAAABAAAAAAAAAAAAAABAAAAAAAAAAAAAAAB", "a.png",
                           "\x89PNG\r\n\x1a\n", ONE_MOVE}},
    {&FW_DEFORM, .parts = {"mesh", "", TURN}, .file = "tests/fuzz/corpus/fbx/puppet.fbx"},
    {&FW_DEFORM, .parts = {"mesh", "", ONE_MOVE, "format", "glb"}, .file = "tests/fuzz/corpus/fbx/puppet_text.fbx"},
    {&FW_DEFORM, .parts = {"mesh", "", ONE_MOVE, "as_shape", "up"}, .file = "tests/fuzz/corpus/fbx/twins_text.fbx"},
    {&FW_DEFORM, .parts = {"mesh", "", ONE_MOVE, "format", "fbx"}, .file = "tests/fuzz/corpus/gltf/skinned.glb"},
    {&FW_DEFORM, .parts = {"mesh", DRESSED_OBJ, "a.mtl", "newmtl skin\nmap_Kd a.png\n", "a.png", "\x89PNG\n", ONE_MOVE,
                           "format", "fbx", "as_shape", "up"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.ply", QUICK_WARP}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.stl", QUICK_WARP}},
    {&FW_DEFORM, .parts = {"mesh",
                           "ply\nformat ascii 1.0\nelement vertex 3\nproperty int x\nproperty int y\nproperty int z\n"
                           "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                           "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
                           ONE_MOVE}},
    {&FW_DEFORM, .parts = {"mesh",
                           "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
                           "endloop\nendfacet\nendsolid a\n",
                           ONE_MOVE}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.glb", QUICK_WARP, "format", "obj"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.ply", QUICK_WARP, "format", "json"}},
    {&FW_DEFORM, .parts = {"mesh", "<rigged.json", QUICK_WARP, "format", "glb"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.stl", QUICK_WARP, "format", "gltf"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", QUICK_WARP, "format", "ply"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", QUICK_WARP, "format", "stl"}},

    /* Landmark files. */
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "targets", "name;x;y;z\nb;2;2;0,5\na;0;0;-1\n"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "targets",
                           "<PickedPoints><point name='a' x='0' y='0' z='-1'/><point name='b' active='0'/>"
                           "</PickedPoints>"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "targets",
                           "{\"markups\": [{\"controlPoints\": [{\"label\": \"a\", \"position\": [0,0,-1]},"
                           "{\"label\": \"b\", \"position\": [2,2,1]}]}]}"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "targets",
                           "# Markups fiducial file version = 4.11\n# CoordinateSystem = LPS\n"
                           "# columns = id,x,y,z,label\n1,0,0,-1,a\n2,2,2,1,b\n"}},
    {&FW_DEFORM, .parts = {"mesh", "<dome.obj", "landmarks", "{\"a\": [0, 0.2, 0.3], \"b\": [9, 0.2, 0.3]}",
                           "displacements", "[[0,0,1], [0,0,0]]"}},

    {&FW_BLEND, .parts = {"mesh", "<dome.obj", "sources", "<smile.obj", "sources", "<smile.ply"}},
    {&FW_BLEND,
     .parts = {"mesh", "<rigged.json", "a", "<smile.obj", "b", "<dome.obj", "sources",
               "[{\"shape\": \"smile\"}, {\"mesh\": \"@a\", \"neutral\": \"@b\", \"weights\": " STROKES "}]"}},

    {&FW_TRANSFER, .parts = {"mesh", "<other.obj", "landmarks", PLACES, "source_landmarks", PLACES, "source",
                             "<dome.obj", "shapes", "<smile.obj", "format", "zip"}},
    {&FW_TRANSFER, .parts = {"mesh", "<dome.ply", "source", "<rigged.json", "weights", "0.5"}},

    {&FW_REFIT, .parts = {"mesh", "<other.obj", "before", "<dome.obj", "after", "<smile.obj"}},
    {&FW_REFIT, .parts = {"mesh", "<other.obj", "before", "<dome.obj", "after", "<smile.obj", "rigid", "[\"chin\"]"}},

    {&FW_REFIT, .parts = {"mesh", "<other.obj", "before", "<rigged.json"}},

    {&FW_SHAPES, .parts = {"mesh", SCRAP, "mirror", "*Image=*", "split", "*", "rename", "arkit"}},
    {&FW_SHAPES, .parts = {"mesh", "<dome.obj", "add", "<smile.obj", "keep", "*", "format", "zip"}},
    {&FW_PREVIEW, .parts = {"mesh", SCRAP, "shapes", "*", "size", "64"}},
    {&FW_LANDMARKS, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "find", "false", "format", "meshlab"}},

    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", TAKE, "rest", "0", "align", "rigid"}},
    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", TAKE, "kernel", "layered", "format", "mdd", "weights", "0.5"}},
    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", TAKE, "kernel", "gaussian", "format", "glb"}},
    {&FW_ANIMATE, .parts = {"mesh", "<rigged.glb", TAKE, "kernel", "gaussian", "format", "glb"}},
    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "format", "f32", "frames",
                            "time,a_x,a_y,a_z,b_x,b_y,b_z\n0,0,0,-1,2,2,0\n0.1,0,0,-1,2,2,1\n"}},
    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "frames",
                            "frame,name,x,y,z\n1,b,2,2,1\n0,a,0,0,-1\n0,b,2,2,0\n1,a,0,0,-1\n"}},
    {&FW_ANIMATE, .parts = {"mesh", "<dome.obj", NAMED_MARKS, "frames",
                            "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tNumFrames\tNumMarkers\n60\t1\t2\n"
                            "Frame#\tTime\ta\t\t\tb\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n1\t0\t0\t0\t-1\t2\t2\t1\n"}},

    {&FW_ANIMATE, .parts = {"mesh", "<rigged.glb", "format", "glb", "frames", "time,smile\n0,0\n0.1,1\n"}},
    {&FW_ANIMATE, .parts = {"mesh", "<rigged.json", "frames", "time,smile\n0,0\n0.1,1\n"}},

    {&FW_WEIGHTS, .parts = {"mesh", "<dome.obj", "weights", STROKES}},
    {&FW_WEIGHTS, .parts = {"mesh", "<dome.obj", "weights", "{\"group\": \"chin\"}"}},
    {&FW_WEIGHTS, .parts = {"mesh", "<dome.obj", "weights", "{\"half\": \"+x\", \"width\": 2}"}},
    {&FW_WEIGHTS, .parts = {"mesh", "<dome.obj", "weights", "{\"indices\": [3, 4], \"values\": [1, 0.5]}"}},
    {&FW_WEIGHTS, .parts = {"mesh", "<dome.obj", "weights", "vertex,weight\n3,0.5\n"}},

    {&FW_STORE_MESH, .parts = {"mesh", "<rigged.glb"}, .uses_store = true},
    {&FW_LIST_MESHES, .parts = {"limit", "1"}, .uses_store = true},
    {&FW_GET_MESH, .uses_store = true},
    {&FW_GET_MESH, .parts = {"format", "json"}, .uses_store = true},
};

typedef struct sweep {
    const scenario *scenario;
    fw_request request;
    fw_bytes packed_form;
    fw_buffer expected;
} sweep;

static fw_bytes pack_form(fw_context *ctx, fw_arena *arena, const fw_request *request, fw_coding coding) {
    FW_SCOPED_BUFFER(body, ctx);
    for (size_t i = 0; i < request->part_count; i++) {
        const fw_part *part = &request->parts[i];
        fw_buffer_printf(&body, "--cut\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"a\"\r\n\r\n%.*s\r\n",
                         part->name, (int)part->content.size, part->content.data);
    }
    /* An epilogue that packs so well that the body is unpacked twice: to measure it, and to keep it. */
    fw_buffer_printf(&body, "--cut--\r\n%300000s", "");
    EXPECT(fw_try_pack(ctx, coding, SIZE_MAX, &body));
    size_t size = body.size;
    return (fw_bytes){fw_buffer_keep(ctx, &body, arena), size};
}

static bool answer_packed_form(fw_context *job, fw_service *service, const sweep *self, fw_buffer *out) {
    FW_SCOPED_ARENA(names);
    FW_SCOPED_BUFFER(body, job);
    FW_SCOPED_BUFFER(parts, job);
    fw_buffer_append(&body, self->packed_form.data, self->packed_form.size);
    return fw_buffer_check(job, &body) && fw_unpack(job, self->scenario->coding, FW_MIB, "max-body", &body) &&
           fw_split_multipart(job, &names, "multipart/form-data; boundary=cut", fw_buffer_bytes(&body), &parts) &&
           answer(job, service, self->scenario->operation,
                  &(fw_request){.parts = (fw_part *)parts.data, .part_count = parts.size / sizeof(fw_part)}, out);
}

/* Runs the request as a job whose nth allocation is refused, if nth is not 0. True if it had that many. */
static bool attempt(sweep *self, fw_service *service, long nth) {
    fw_budget share;
    fw_budget_share(&share, &service->memory);
    fw_context job;
    fw_context_init(&job);
    job.budget = &share;
    fw_buffer result = {0};
    service->memory.failure_countdown = nth;
    bool ok = self->packed_form.size > 0 ? answer_packed_form(&job, service, self, &result)
                                         : answer(&job, service, self->scenario->operation, &self->request, &result);
    bool was_refused = nth > 0 && atomic_exchange(&service->memory.failure_countdown, 0) == 0;
    EXPECT_MSG(ok || (was_refused && job.error.code == FW_ERROR_OUT_OF_MEMORY), "refusal %ld gave %s: %s", nth,
               fw_error_name(job.error.code), job.error.detail);
    EXPECT_MSG(share.used == 0, "refusal %ld left %zu bytes charged to the job", nth, (size_t)share.used);
    if (self->expected.size == 0)
        fw_buffer_append(&self->expected, result.data, result.size);
    EXPECT_MSG(!ok ||
                   (result.size == self->expected.size && memcmp(result.data, self->expected.data, result.size) == 0),
               "refusal %ld changed the answer", nth);
    fw_buffer_release(&result);
    return was_refused;
}

static void empty_caches(fw_service *service) {
    while (fw_cache_shed(service->solvers) || fw_cache_shed(service->meshes)) {
    }
    EXPECT_MSG(service->memory.used == 0, "%zu bytes are still charged", (size_t)service->memory.used);
}

static size_t cached_values(fw_service *service) {
    return fw_cache_usage_of(service->solvers).entries + fw_cache_usage_of(service->meshes).entries;
}

static void name_the_stored_dome(fw_context *ctx, fw_arena *arena, fw_service *service, fw_request *request) {
    fw_request upload = request_of(ctx, arena, (form){"mesh", "<dome.obj"}, SIDE);
    fw_reply reply = {0};
    EXPECT_OK(fw_service_run(ctx, service, &FW_STORE_MESH, &upload, &reply));
    request->mesh_id = fw_arena_copy(ctx, arena, fw_bytes_of(reply.mesh_id.hex));
    fw_reply_release(&reply);
    for (fw_part *part = (fw_part *)request->parts; part < request->parts + request->part_count; part++)
        if (part->content.size == 2 && memcmp(part->content.data, "id", 2) == 0)
            part->content = fw_bytes_of(request->mesh_id);
}

static fw_bytes content_of(fw_context *ctx, fw_arena *arena, const char *path) {
    char *content = FW_NEW(ctx, arena, char, 16 * FW_KIB);
    FILE *file = fopen(path, "rb");
    EXPECT_MSG(file, "there is no %s; run the tests from the top folder", path);
    fw_bytes bytes = {content, fread(content, 1, 16 * FW_KIB, file)};
    EXPECT(fclose(file) == 0);
    return bytes;
}

TEST_EACH(any_allocation_may_fail, FW_LENGTH(SCENARIOS)) {
    const scenario *chosen = &SCENARIOS[row];
    sweep self = {.scenario = chosen, .request = request_of(ctx, arena, chosen->parts, SIDE)};
    fw_service *service = start_service(ctx, arena, chosen->uses_store ? temporary_directory(ctx, arena) : NULL);
    if (chosen->file)
        ((fw_part *)self.request.parts)->content = content_of(ctx, arena, chosen->file);
    if (chosen->uses_store)
        name_the_stored_dome(ctx, arena, service, &self.request);
    if (chosen->coding != FW_CODING_IDENTITY)
        self.packed_form = pack_form(ctx, arena, &self.request, chosen->coding);
    attempt(&self, service, 0);
    EXPECT(self.expected.size > 0);

    long warm = 1, cold = 1;
    while (cached_values(service) > 0 && attempt(&self, service, warm))
        warm++;
    for (empty_caches(service); attempt(&self, service, cold); cold++) {
        if (cached_values(service) > 0)
            attempt(&self, service, 0);
        empty_caches(service);
    }
    EXPECT(cold > 1);
    empty_caches(service);
    fw_buffer_release(&self.expected);
}
