#include "surgery/site.h"

#include "base/buffer.h"
#include "mesh/triangulate.h"

/* The site's box, from the mouth's corners and from its middle. */
#define SIDE_MARGIN 0.15
#define HALF_HEIGHT 0.3
#define DEPTH 0.8
/* Teeth have at least this area, and their middle is this near to the height of the lips. */
#define LEAST_SOLID_AREA 0.01
#define SOLID_REACH 0.2

enum {
    /* A piece is skin if this many points of the outer lips lie on it. */
    LEAST_VOTES = 3
};

static fw_vec3 position_of(const fw_landmarks *landmarks, size_t point) {
    return landmarks->points[point].location.position;
}

/* The unit lies between the eye span and what the mouth's width suggests, but a cartoon's tiny mouth has its way. */
static void frame_mouth(const fw_landmarks *landmarks, fw_site *site) {
    fw_face_frame *frame = &site->frame;
    *frame = landmarks->frame;
    frame->origin = fw_scale(fw_add(position_of(landmarks, FW_UPPER_LIP), position_of(landmarks, FW_LOWER_LIP)), 0.5);
    fw_vec3 across =
        fw_sub(position_of(landmarks, FW_OUTER_LIP_POINTS + 6), position_of(landmarks, FW_OUTER_LIP_POINTS));
    double suggested = fw_max(fw_dot(across, frame->left) / (2 * FW_MOUTH_HALF_WIDTH), 0.1 * frame->span);
    frame->span = fw_min(sqrt(frame->span * suggested), 1.3 * suggested);

    for (size_t k = 0; k < FW_LIP_LINE_POINTS; k++) {
        size_t twin = k % 4 == 0 ? FW_OUTER_LIP_POINTS + 6 * k / 4 : FW_INNER_LIP_POINTS + 8 - k;
        fw_vec3 sum = fw_add(position_of(landmarks, FW_INNER_LIP_POINTS + k), position_of(landmarks, twin));
        site->line[k] = fw_to_face(frame, fw_scale(sum, 0.5));
    }
    site->gap = 2 * fw_to_face(frame, position_of(landmarks, FW_UPPER_LIP)).y;
    site->top = fw_clamp(fw_to_face(frame, position_of(landmarks, FW_OUTER_LIP_POINTS + 3)).y, 0.08, 0.25);
    site->bottom = fw_clamp(fw_to_face(frame, position_of(landmarks, FW_OUTER_LIP_POINTS + 9)).y, -0.25, -0.08);
}

/* The faces that may reach into the box, as a mesh of their own. */
typedef struct extract {
    fw_mesh *mesh;
    uint32_t *faces;     /* of the whole, for each of its own */
    uint32_t *vertex_of; /* for each vertex of the whole, or FW_NONE */
} extract;

static bool select_faces(fw_context *ctx, const fw_site *site, fw_buffer *faces) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = site->mesh;
    const fw_box box = {fw_vec(site->line[0].x - SIDE_MARGIN, -HALF_HEIGHT, -DEPTH),
                        fw_vec(site->line[FW_LIP_LINE_POINTS - 1].x + SIDE_MARGIN, HALF_HEIGHT, 0.3)};
    uint8_t *beyond = FW_NEW(ctx, &scratch, uint8_t, mesh->vertex_count);
    for (size_t v = 0; beyond && v < mesh->vertex_count; v++) {
        fw_vec3 place = fw_to_face(&site->frame, mesh->positions[v]);
        for (size_t k = 0; k < 3; k++)
            beyond[v] |=
                (uint8_t)((place.axis[k] < box.min.axis[k]) << k | (place.axis[k] > box.max.axis[k]) << (3 + k));
    }
    for (uint32_t f = 0; beyond && f < mesh->face_count; f++) {
        uint8_t shared = UINT8_MAX;
        for (size_t c = mesh->face_starts[f]; c < mesh->face_starts[f + 1]; c++)
            shared &= beyond[mesh->corners[c]];
        if (!shared)
            fw_buffer_append(faces, &f, sizeof f);
    }
    return beyond != NULL;
}

static bool extract_faces(fw_context *ctx, fw_arena *arena, const fw_site *site, extract *out) {
    FW_SCOPED_BUFFER(list, ctx);
    const fw_mesh *whole = site->mesh;
    out->vertex_of = fw_arena_unset_indices(ctx, arena, whole->vertex_count);
    if (!out->vertex_of || !select_faces(ctx, site, &list))
        return false;
    size_t face_count = list.size / sizeof(uint32_t), corner_count = 0;
    uint32_t vertex_count = 0;
    out->faces = fw_buffer_keep(ctx, &list, arena);
    for (size_t f = 0; out->faces && f < face_count; f++)
        for (size_t c = whole->face_starts[out->faces[f]]; c < whole->face_starts[out->faces[f] + 1];
             c++, corner_count++)
            if (out->vertex_of[whole->corners[c]] == FW_NONE)
                out->vertex_of[whole->corners[c]] = vertex_count++;

    fw_mesh *mesh = out->mesh =
        out->faces ? fw_mesh_allocate(ctx, arena, vertex_count, face_count, corner_count) : NULL;
    if (!mesh || (whole->grid_steps && !(mesh->grid_steps = FW_NEW(ctx, arena, float, vertex_count))))
        return false;
    for (uint32_t f = 0, at = 0; f < face_count; f++) {
        mesh->face_starts[f] = at;
        for (size_t c = whole->face_starts[out->faces[f]]; c < whole->face_starts[out->faces[f] + 1]; c++) {
            uint32_t own = mesh->corners[at++] = out->vertex_of[whole->corners[c]];
            mesh->positions[own] = whole->positions[whole->corners[c]];
            if (mesh->grid_steps)
                mesh->grid_steps[own] = whole->grid_steps[whole->corners[c]];
        }
    }
    mesh->bounds = fw_box_around(mesh->positions, vertex_count);
    return true;
}

typedef struct piece {
    size_t votes;
    double area;
    fw_vec3 moment;
    double top, bottom;
} piece;

static bool is_skin(const piece *self) {
    return self->votes >= LEAST_VOTES;
}

/* One for each node, of which those count that name their set. `sets` leads each node straight to its name. */
static const piece *measure_pieces(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_landmarks *landmarks,
                                   const extract *part, const fw_surface *joined, uint32_t *sets) {
    piece *pieces = FW_NEW(ctx, arena, piece, joined->node_count);
    if (!pieces)
        return NULL;
    for (size_t corner = 0; corner < 3 * joined->triangle_count; corner++)
        fw_sets_join(sets, joined->triangles[corner], joined->triangles[corner - corner % 3]);
    for (uint32_t n = 0; n < joined->node_count; n++)
        sets[n] = fw_sets_find(sets, n);

    for (const uint32_t *t = joined->triangles; t < joined->triangles + 3 * joined->triangle_count; t += 3) {
        const fw_vec3 *p = joined->positions;
        piece *own = &pieces[sets[t[0]]];
        double area = fw_length(fw_area_normal(p[t[0]], p[t[1]], p[t[2]])) / 2;
        fw_vec3 centre = fw_scale(fw_add(fw_add(p[t[0]], p[t[1]]), p[t[2]]), 1.0 / 3);
        own->area += area;
        own->moment = fw_add_scaled(own->moment, centre, area);
        if (centre.z > -FW_DEEPEST_CREASE && fabs(centre.x) < FW_MOUTH_HALF_WIDTH) {
            own->top = fw_max(own->top, centre.y);
            own->bottom = fw_min(own->bottom, centre.y);
        }
    }
    for (size_t i = FW_OUTER_LIP_POINTS; i < FW_INNER_LIP_POINTS; i++) {
        uint32_t vertices[3];
        fw_mesh_triangle(site->mesh, landmarks->points[i].triangle, vertices);
        if (part->vertex_of[vertices[0]] != FW_NONE)
            pieces[sets[joined->node_of_vertex[part->vertex_of[vertices[0]]]]].votes++;
    }
    return pieces;
}

/* Has the triangles all face outward, with their corners in that order. */
static bool wind_outward(fw_context *ctx, fw_arena *arena, fw_site *site) {
    FW_SCOPED_ARENA(scratch);
    fw_surface *skin = &site->skin;
    size_t size = 3 * skin->triangle_count * sizeof(uint32_t);
    uint32_t *before = FW_NEW_UNSET(ctx, &scratch, uint32_t, 3 * skin->triangle_count);
    if (!before)
        return false;
    memcpy(before, skin->triangles, size);
    if (!fw_surface_complete(ctx, arena, skin))
        return false;
    if (fw_look_at_site(site, 0, site->top).side == FW_HIT_BACK) {
        for (uint32_t *t = skin->triangles; t < skin->triangles + 3 * skin->triangle_count; t += 3)
            memcpy(t, (uint32_t[]){t[0], t[2], t[1]}, 3 * sizeof *t);
        if (!fw_surface_complete(ctx, arena, skin))
            return false;
    }

    for (size_t t = 0; t < skin->triangle_count; t++) {
        uint32_t corners[3], order[3];
        for (size_t k = 0; k < 3; k++) {
            uint32_t node = skin->triangles[3 * t + k];
            order[k] = node == before[3 * t] ? 0 : node == before[3 * t + 1] ? 1 : 2;
            corners[k] = site->corners[3 * t + order[k]];
        }
        site->is_turned[t] = order[1] != (order[0] + 1) % 3;
        memcpy(site->corners + 3 * t, corners, sizeof corners);
    }
    return true;
}

/* Polygons are cut into triangles as the writers of glTF cut them. */
static bool keep_skin(fw_context *ctx, fw_arena *arena, const extract *part, const fw_surface *joined,
                      const piece *pieces, const uint32_t *sets, fw_site *site) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = part->mesh;
    size_t most = fw_mesh_triangle_count(mesh);
    const uint32_t *corners = fw_triangulate(ctx, &scratch, mesh, mesh->positions);
    fw_surface *skin = &site->skin;
    *skin = (fw_surface){.node_count = joined->node_count,
                         .positions = FW_NEW_UNSET(ctx, arena, fw_vec3, joined->node_count),
                         .triangles = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * most)};
    site->faces = FW_NEW_UNSET(ctx, arena, uint32_t, most);
    site->corners = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * most);
    site->is_turned = FW_NEW(ctx, arena, bool, most);
    if (!corners || !skin->positions || !skin->triangles || !site->faces || !site->corners || !site->is_turned)
        return false;
    memcpy(skin->positions, joined->positions, joined->node_count * sizeof *skin->positions);

    for (size_t f = 0; f < mesh->face_count; f++) {
        for (size_t left = mesh->face_starts[f + 1] - mesh->face_starts[f] - 2; left > 0; left--, corners += 3) {
            size_t t = skin->triangle_count;
            uint32_t *nodes = skin->triangles + 3 * t;
            for (size_t k = 0; k < 3; k++) {
                nodes[k] = joined->node_of_vertex[mesh->corners[corners[k]]];
                site->corners[3 * t + k] = site->mesh->face_starts[part->faces[f]] + corners[k] - mesh->face_starts[f];
            }
            site->faces[t] = part->faces[f];
            skin->triangle_count += is_skin(&pieces[sets[nodes[0]]]) && nodes[0] != nodes[1] && nodes[1] != nodes[2] &&
                                    nodes[2] != nodes[0];
        }
    }
    return skin->triangle_count == 0 || wind_outward(ctx, arena, site);
}

static bool keep_solids(fw_context *ctx, fw_arena *arena, const fw_surface *joined, const piece *pieces,
                        const uint32_t *sets, fw_site *site) {
    FW_SCOPED_BUFFER(list, ctx);
    for (const uint32_t *t = joined->triangles; t < joined->triangles + 3 * joined->triangle_count; t += 3)
        if (!is_skin(&pieces[sets[t[0]]]))
            fw_buffer_append(&list, t, 3 * sizeof *t);
    size_t count = list.size / (3 * sizeof(uint32_t));
    const uint32_t *triangles = fw_buffer_keep(ctx, &list, arena);
    site->solids = triangles ? fw_bvh_build(ctx, arena, site->skin.positions, triangles, count) : NULL;
    return site->solids != NULL;
}

/* A beard lies before the skin, and so does not count. */
static void look_behind(const piece *pieces, size_t count, fw_site *site) {
    double area = 0;
    for (const piece *own = pieces; own < pieces + count; own++) {
        if (is_skin(own) || !(own->area > 0))
            continue;
        fw_vec3 centre = fw_scale(own->moment, 1 / own->area);
        double front = 1 - fw_look_at_site(site, centre.x, site->top).distance;
        if (fabs(centre.y) > SOLID_REACH || centre.z > fw_min(front, 0) - 0.02)
            continue;
        bool is_sheet = own->top > 0.85 * HALF_HEIGHT && own->bottom < -0.85 * HALF_HEIGHT;
        site->has_backing |= is_sheet;
        area += is_sheet ? 0 : own->area;
    }
    site->has_solids = area > LEAST_SOLID_AREA;
}

bool fw_open_site(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_landmarks *landmarks, fw_site *site) {
    FW_SCOPED_ARENA(scratch);
    *site = (fw_site){.mesh = mesh};
    frame_mouth(landmarks, site);
    extract part;
    if (!extract_faces(ctx, &scratch, site, &part))
        return false;
    if (part.mesh->face_count == 0)
        return true;

    fw_surface *joined = fw_surface_join(ctx, &scratch, part.mesh);
    uint32_t *sets = joined ? fw_sets_create(ctx, &scratch, joined->node_count) : NULL;
    if (!sets)
        return false;
    for (size_t n = 0; n < joined->node_count; n++)
        joined->positions[n] = fw_to_face(&site->frame, joined->positions[n]);
    const piece *pieces = measure_pieces(ctx, &scratch, site, landmarks, &part, joined, sets);
    if (!pieces || !keep_skin(ctx, arena, &part, joined, pieces, sets, site) ||
        !keep_solids(ctx, arena, joined, pieces, sets, site))
        return false;
    if (site->skin.triangle_count > 0)
        look_behind(pieces, joined->node_count, site);
    return true;
}

/* Follows the skin's profile in the plane at `x`. */
static bool check_profile(fw_context *ctx, const fw_site *site, double x, double depth, bool *is_unbroken) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = &site->skin;
    uint32_t *sets = fw_sets_create(ctx, &scratch, skin->node_count);
    if (!sets)
        return false;
    for (size_t corner = 0; corner < 3 * skin->triangle_count; corner++) {
        uint32_t from = skin->triangles[corner], to = fw_surface_next_node(skin, corner, 1);
        fw_vec3 a = skin->positions[from], b = skin->positions[to];
        if ((a.x < x) != (b.x < x) && a.z + (b.z - a.z) * (x - a.x) / (b.x - a.x) > -depth)
            fw_sets_join(sets, from, to);
    }
    fw_ray_hit upper = fw_look_at_site(site, x, site->top), lower = fw_look_at_site(site, x, site->bottom);
    *is_unbroken = upper.side != FW_HIT_NOTHING && lower.side != FW_HIT_NOTHING &&
                   fw_sets_find(sets, upper.anchor.vertices[0]) == fw_sets_find(sets, lower.anchor.vertices[0]);
    return true;
}

bool fw_check_seal(fw_context *ctx, const fw_site *site, double depth, bool *is_sealed) {
    /* A scan may have a small hole, so most of a few profiles decide. */
    static const double OFFSETS[] = {-0.083, 0.007, 0.091};
    size_t unbroken = 0;
    for (size_t i = 0; i < FW_LENGTH(OFFSETS); i++) {
        if (!check_profile(ctx, site, OFFSETS[i], depth, is_sealed))
            return false;
        unbroken += *is_sealed;
    }
    *is_sealed = 2 * unbroken > FW_LENGTH(OFFSETS);
    return true;
}
