/* Fuzz targets. libFuzzer drives them with made-up inputs, and the unit tests with the files in corpus/. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "formats/mesh_file.h"

/* Returns whether the input was accepted, and aborts if the code under test breaks a promise. */
typedef bool fuzz_body(fw_context *ctx, fw_arena *arena, fw_bytes input);
fuzz_body fuzz_obj, fuzz_gltf, fuzz_fbx, fuzz_ply_stl, fuzz_lists, fuzz_number, fuzz_options, fuzz_http, fuzz_request,
    fuzz_wire;

typedef struct fuzz_target {
    const char *name; /* also of its folder in corpus/ and its dictionary */
    fuzz_body *body;
} fuzz_target;

#define FUZZ_TARGET_COUNT 10
extern const fuzz_target FUZZ_TARGETS[FUZZ_TARGET_COUNT];

/* NULL if there is no such target. */
fuzz_body *fuzz_find_target(const char *name);

/* Runs a target under small limits and a memory budget, all of which it must give back. */
bool fuzz_run(fuzz_body *target, fw_bytes input);

_Noreturn void fuzz_abort(const fw_context *ctx, const char *file, int line, const char *promise);
#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_abort(ctx, __FILE__, __LINE__, #promise))

/* Returns `ok`. A failure must have a code that does not blame the server, and a detail; both are then cleared. */
bool fuzz_outcome(fw_context *ctx, bool ok);

/* A copy with nothing after it, so that AddressSanitizer sees a read past its end. */
fw_bytes fuzz_exact_copy(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

bool fuzz_is_utf8(const char *text);

/* An empty directory that is removed with the arena. */
const char *fuzz_temporary_directory(fw_context *ctx, fw_arena *arena);

/* Reads a file that facewarp wrote, which must succeed. */
const fw_mesh *fuzz_read_back(fw_context *ctx, fw_arena *arena, fw_bytes file, fw_format format);

/* Reads a mesh, moves it, writes it in its own format and in another, and reads those. */
bool fuzz_mesh(fw_context *ctx, fw_arena *arena, fw_bytes input);

#endif
