#include "surgery/organs.h"

/* The room that lips need before the teeth, to roll in and stretch without touching them. */
#define CLEARANCE 0.06
/* The steps of the search for a fit. One of either costs the same. */
#define SETBACK_STEP 0.012
#define SHRINKING_STEP 0.03
/* How far behind the lips the middle of the mouth is. */
#define HUB_DEPTH 0.4

enum {
    MOST_STEPS = 40,
    MOST_SHRINKING_STEPS = 18,
    JAW_SAMPLES = 16,
    LOWER_TEETH = 3 /* among the groups */
};

typedef enum kind {
    GUMS,
    TEETH,
    TONGUE,
    KIND_COUNT
} kind;

/* The gums and the tongue are darker than life, since a viewer casts no shadows into a mouth. */
static const fw_new_part PARTS[KIND_COUNT] = {
    [GUMS] = {.name = "mouth_gums", .color = {0.36, 0.085, 0.085}, .roughness = 0.5},
    [TEETH] = {.name = "mouth_teeth", .color = {0.72, 0.68, 0.58}, .roughness = 0.35},
    [TONGUE] = {.name = "mouth_tongue", .color = {0.36, 0.085, 0.095}, .roughness = 0.55},
};

static const struct {
    const char *name;
    kind kind;
    bool is_lower;
} GROUPS[] = {{"gums_upper", GUMS, false},
              {"gums_lower", GUMS, true},
              {"teeth_upper", TEETH, false},
              {"teeth_lower", TEETH, true},
              {"tongue", TONGUE, true}};

/* Each of the template's groups is one run of faces. */
static const fw_group *find_group(const fw_mesh *mesh, size_t index) {
    const fw_group *group = mesh->groups;
    while (strcmp(group->name, GROUPS[index].name) != 0)
        group++;
    return group;
}

static fw_vec3 place_of(const fw_organs *self, uint32_t vertex, bool is_lower) {
    fw_vec3 offset = fw_sub(self->template.mesh->positions[vertex], self->origin);
    fw_vec3 shift = fw_vec(0, (is_lower ? -0.5 : 0.5) * self->gap, -self->setback);
    return fw_add_scaled(fw_add(self->centre, shift), offset, self->scale / self->template_span);
}

static bool fits(const fw_organs *self, fw_room *room) {
    const fw_mesh *mesh = self->template.mesh;
    room->hub = fw_add(self->centre, fw_vec(0, 0, -HUB_DEPTH * self->scale - self->setback));
    for (size_t g = 0; g < FW_LENGTH(GROUPS); g++) {
        const fw_group *group = find_group(mesh, g);
        for (size_t f = group->first_face; f < group->first_face + group->face_count; f++) {
            fw_vec3 place = place_of(self, mesh->corners[mesh->face_starts[f]], GROUPS[g].is_lower);
            if (fw_room_beyond(room, place) < CLEARANCE * self->scale)
                return false;
        }
    }
    return true;
}

bool fw_fit_organs(fw_context *ctx, fw_arena *arena, fw_vec3 upper_lip, fw_vec3 lower_lip, fw_room *room,
                   fw_organs *organs) {
    *organs =
        (fw_organs){.centre = fw_lerp(upper_lip, lower_lip, 0.5), .gap = 0.6 * fw_max(upper_lip.y - lower_lip.y, 0)};
    if (!fw_template_load(ctx, arena, &organs->template))
        return false;
    const fw_vec3 *points = organs->template.mesh->positions;
    const uint32_t *marks = organs->template.landmarks;
    organs->origin = fw_lerp(points[marks[FW_UPPER_LIP]], points[marks[FW_LOWER_LIP]], 0.5);
    organs->template_span = fw_distance(points[marks[FW_RIGHT_EYE_CORNER]], points[marks[FW_LEFT_EYE_CORNER]]);

    /* If nothing fits, the last try stands, which is the smallest. */
    for (size_t steps = 0; steps <= MOST_STEPS; steps++) {
        for (size_t shrinking = 0; shrinking <= fw_min_size(steps, MOST_SHRINKING_STEPS); shrinking++) {
            organs->scale = 1 - SHRINKING_STEP * (double)shrinking;
            organs->setback = SETBACK_STEP * (double)(steps - shrinking);
            if (fits(organs, room))
                return true;
        }
    }
    return true;
}

bool fw_add_organs(fw_context *ctx, fw_arena *arena, const fw_face_frame *frame, const fw_donors *donors,
                   fw_organs *organs, fw_draft *draft) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = organs->template.mesh;
    uint32_t *numbers = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    organs->vertices = FW_NEW_UNSET(ctx, arena, fw_organ_vertex, mesh->vertex_count);
    if (!numbers || !organs->vertices)
        return false;

    for (size_t g = 0; g < FW_LENGTH(GROUPS); g++) {
        const fw_group *group = find_group(mesh, g);
        if (g == 0 || GROUPS[g].kind != GROUPS[g - 1].kind)
            fw_draft_part(draft, &PARTS[GROUPS[g].kind]);
        for (size_t f = group->first_face; f < group->first_face + group->face_count; f++) {
            fw_draft_face(draft, FW_NONE);
            for (size_t c = mesh->face_starts[f]; c < mesh->face_starts[f + 1]; c++) {
                uint32_t vertex = mesh->corners[c];
                if (numbers[vertex] == FW_NONE) {
                    fw_vec3 position = fw_from_face(frame, place_of(organs, vertex, GROUPS[g].is_lower));
                    numbers[vertex] = fw_draft_vertex(draft, fw_vertex_on_jaws(donors, position, GROUPS[g].is_lower));
                    organs->vertices[organs->count++] =
                        (fw_organ_vertex){vertex, GROUPS[g].is_lower, GROUPS[g].kind == TONGUE};
                }
                fw_draft_corner(draft, (fw_new_corner){numbers[vertex], fw_unmixed(FW_NONE)});
            }
        }
    }
    return true;
}

/* The rigid motion that is nearest to that of the lower teeth. */
static fw_pose pose_jaw(const fw_organs *self, const fw_shape *shape, double gain) {
    const fw_mesh *mesh = self->template.mesh;
    const fw_group *teeth = find_group(mesh, LOWER_TEETH);
    fw_vec3 from[JAW_SAMPLES], to[JAW_SAMPLES];
    for (size_t i = 0; i < JAW_SAMPLES; i++) {
        uint32_t vertex = mesh->corners[mesh->face_starts[teeth->first_face + i * teeth->face_count / JAW_SAMPLES]];
        from[i] = place_of(self, vertex, true);
        to[i] = fw_add_scaled(from[i], fw_mix_deltas(shape, fw_unmixed(vertex)), gain / self->template_span);
    }
    return fw_procrustes(from, to, NULL, JAW_SAMPLES, false);
}

bool fw_move_organs(fw_context *ctx, fw_arena *arena, const fw_organs *organs, const char *name, fw_vec3 lip,
                    fw_organ_motions *moved) {
    const fw_mesh *mesh = organs->template.mesh;
    const fw_shape *shape = fw_mesh_find_shape(ctx, mesh, name);
    *moved =
        (fw_organ_motions){{.rotation = fw_mat3_identity(), .scale = 1}, FW_NEW(ctx, arena, fw_vec3, organs->count)};
    if (!shape || !moved->motions)
        return false;
    const fw_group *teeth = find_group(mesh, LOWER_TEETH);
    if (fw_is_zero(fw_mix_deltas(shape, fw_unmixed(mesh->corners[mesh->face_starts[teeth->first_face]]))))
        return true;

    fw_vec3 usual = fw_scale(fw_mix_deltas(shape, fw_unmixed(organs->template.landmarks[FW_LOWER_LIP_BORDER])),
                             1 / organs->template_span);
    double gain = fw_clamp(fw_dot(lip, usual) / fw_length2(usual), 0, 3);
    moved->jaw = pose_jaw(organs, shape, gain);
    fw_pose plain = pose_jaw(organs, shape, organs->scale);
    for (size_t i = 0; i < organs->count; i++) {
        fw_vec3 own = fw_scale(fw_mix_deltas(shape, fw_unmixed(organs->vertices[i].source)),
                               organs->scale / organs->template_span);
        fw_vec3 place = place_of(organs, organs->vertices[i].source, true);
        if (fw_is_zero(own))
            continue;
        moved->motions[i] = fw_sub(fw_pose_point(&moved->jaw, place), place);

        /* A tongue that comes out has the setback to make up. */
        fw_vec3 beyond_jaw = fw_sub(fw_add(place, own), fw_pose_point(&plain, place));
        beyond_jaw.z *= 1 + organs->setback / (HUB_DEPTH * organs->scale);
        if (organs->vertices[i].is_tongue)
            moved->motions[i] = fw_add(moved->motions[i], beyond_jaw);
    }
    return true;
}
