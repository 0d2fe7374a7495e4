/* The files that face_fixtures.py writes beside the test program, and the sample heads. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include "support.h"

/* A name with a slash is a path from the project's root. There is a NUL after the bytes. */
fw_bytes read_fixture(fw_context *ctx, fw_arena *arena, const char *name);
fw_mesh *fixture_mesh(fw_context *ctx, fw_arena *arena, const char *name);

/* Turns, scales and shifts a mesh's vertices at random, and forgets its joints and shapes. */
void pose_at_random(fw_mesh *mesh);

/* Cuts each triangle into four. The old vertices keep their numbers, and no triangle shares a new one. */
fw_mesh *subdivide(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);

#endif
