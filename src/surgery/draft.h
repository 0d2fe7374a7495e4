/* A surgery while it is being put together. */
#ifndef FW_SURGERY_DRAFT_H
#define FW_SURGERY_DRAFT_H

#include "base/buffer.h"
#include "mesh/surgery.h"

/* Its lists are those of fw_surgery. A failed append marks its buffer, and fw_finish_draft tells. */
typedef struct fw_draft {
    const fw_mesh *mesh;
    fw_buffer vertices, corners, faces, parts;
} fw_draft;

void fw_draft_release(fw_draft *draft);

#define FW_SCOPED_DRAFT(name, ctx, of_mesh)                                                                            \
    __attribute__((cleanup(fw_draft_release))) fw_draft name = {of_mesh,                                               \
                                                                {.budget = (ctx)->budget},                             \
                                                                {.budget = (ctx)->budget},                             \
                                                                {.budget = (ctx)->budget},                             \
                                                                {.budget = (ctx)->budget}}

/* The number that the next new vertex will have, counting on from the mesh's own. */
static inline uint32_t fw_next_vertex(const fw_draft *draft) {
    return (uint32_t)(draft->mesh->vertex_count + draft->vertices.size / sizeof(fw_new_vertex));
}

/* Returns its number. */
uint32_t fw_draft_vertex(fw_draft *draft, fw_new_vertex vertex);

/* Starts a face, to which the next corners belong. */
void fw_draft_face(fw_draft *draft, uint32_t old);
void fw_draft_corner(fw_draft *draft, fw_new_corner corner);

/* Starts a part, to which the next vertices and faces belong. Only its name and material are read. */
void fw_draft_part(fw_draft *draft, const fw_new_part *part);
void fw_draft_part_face(fw_draft *draft, const uint32_t *vertices, size_t count);

/* Works out the sizes of faces and parts, and the parts' normals. */
bool fw_finish_draft(fw_context *ctx, fw_arena *arena, fw_draft *draft, uint32_t host, fw_surgery *surgery);

#endif
