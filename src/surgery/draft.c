#include "surgery/draft.h"

void fw_draft_release(fw_draft *draft) {
    fw_buffer_release(&draft->vertices);
    fw_buffer_release(&draft->corners);
    fw_buffer_release(&draft->faces);
    fw_buffer_release(&draft->parts);
}

uint32_t fw_draft_vertex(fw_draft *draft, fw_new_vertex vertex) {
    uint32_t number = fw_next_vertex(draft);
    fw_buffer_append(&draft->vertices, &vertex, sizeof vertex);
    return number;
}

void fw_draft_face(fw_draft *draft, uint32_t old) {
    fw_new_face face = {old, (uint32_t)(draft->corners.size / sizeof(fw_new_corner)), 0};
    fw_buffer_append(&draft->faces, &face, sizeof face);
}

void fw_draft_corner(fw_draft *draft, fw_new_corner corner) {
    fw_buffer_append(&draft->corners, &corner, sizeof corner);
}

void fw_draft_part(fw_draft *draft, const fw_new_part *part) {
    fw_new_part started = *part;
    started.first_vertex = draft->vertices.size / sizeof(fw_new_vertex);
    started.first_face = draft->faces.size / sizeof(fw_new_face);
    fw_buffer_append(&draft->parts, &started, sizeof started);
}

void fw_draft_part_face(fw_draft *draft, const uint32_t *vertices, size_t count) {
    fw_draft_face(draft, FW_NONE);
    for (size_t k = 0; k < count; k++)
        fw_draft_corner(draft, (fw_new_corner){vertices[k], fw_unmixed(FW_NONE)});
}

static void shade_parts(const fw_surgery *surgery, size_t old_count, fw_new_vertex *vertices) {
    for (size_t f = surgery->parts->first_face; f < surgery->face_count; f++) {
        const fw_new_corner *corners = surgery->corners + surgery->faces[f].first_corner;
        for (size_t k = 0, size = surgery->faces[f].corner_count; k < size; k++) {
            fw_new_vertex *own = &vertices[corners[k].vertex - old_count];
            fw_vec3 next = vertices[corners[(k + 1) % size].vertex - old_count].position;
            fw_vec3 last = vertices[corners[(k + size - 1) % size].vertex - old_count].position;
            own->normal = fw_add(own->normal, fw_area_normal(own->position, next, last));
        }
    }
    for (size_t v = surgery->parts->first_vertex; v < surgery->vertex_count; v++)
        vertices[v].normal = fw_is_zero(vertices[v].normal) ? fw_vec(0, 0, 1) : fw_normalize(vertices[v].normal);
}

bool fw_finish_draft(fw_context *ctx, fw_arena *arena, fw_draft *draft, uint32_t host, fw_surgery *surgery) {
    *surgery = (fw_surgery){.vertex_count = draft->vertices.size / sizeof(fw_new_vertex),
                            .corner_count = draft->corners.size / sizeof(fw_new_corner),
                            .face_count = draft->faces.size / sizeof(fw_new_face),
                            .part_count = draft->parts.size / sizeof(fw_new_part),
                            .host = host};
    fw_draft_part(draft, &(fw_new_part){0});
    fw_draft_face(draft, FW_NONE);
    fw_new_vertex *vertices = fw_buffer_keep(ctx, &draft->vertices, arena);
    fw_new_face *faces = fw_buffer_keep(ctx, &draft->faces, arena);
    fw_new_part *parts = fw_buffer_keep(ctx, &draft->parts, arena);
    surgery->corners = fw_buffer_keep(ctx, &draft->corners, arena);
    if (!vertices || !faces || !parts || !surgery->corners)
        return false;

    for (size_t f = 0; f < surgery->face_count; f++)
        faces[f].corner_count = faces[f + 1].first_corner - faces[f].first_corner;
    for (size_t p = 0; p < surgery->part_count; p++) {
        parts[p].vertex_count = parts[p + 1].first_vertex - parts[p].first_vertex;
        parts[p].face_count = parts[p + 1].first_face - parts[p].first_face;
    }
    surgery->vertices = vertices;
    surgery->faces = faces;
    surgery->parts = parts;
    shade_parts(surgery, draft->mesh->vertex_count, vertices);
    return true;
}
