#include "landmarks/landmarks.h"

#include "base/text.h"
#include "landmarks/cartoon.h"
#include "landmarks/leads.h"
#include "landmarks/rims.h"
#include "landmarks/search.h"

/* The network may take a cartoon for a person. But a person's eyes open at most this share of what the nose stands out,
 * and a flat face that the network fits badly is no person's either. */
#define TALLEST_HUMAN_EYE 0.9
#define BAD_FIT 0.045
/* The network takes a cartoon's nose for its mouth, and so misses the true one by more than this. */
#define MOST_MOUTH_MISS 0.12
/* A given point cannot be meant for a face that is farther away than this. */
#define FARTHEST_GIVEN 3

static bool refuse(fw_context *ctx, const char *why) {
    return fw_fail(ctx, FW_ERROR_NO_FACE,
                   "no face was found %s; give landmarks named eye_outer_right, eye_outer_left, mouth_corner_right and "
                   "mouth_corner_left, and the others will follow",
                   why);
}

static bool pin_given(fw_context *ctx, const fw_face_frame *frame, const fw_given_landmarks *given, fw_sketch *sketch) {
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        if (!given->is_given[i])
            continue;
        sketch->pins[i] = FW_PINNED_BY_USER;
        sketch->places[i] = fw_to_face(frame, given->locations[i].position);
        if (!(fw_length(sketch->places[i]) < FARTHEST_GIVEN))
            return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "landmark %s lies %.3g eye spans from the face; check its unit",
                           fw_landmark_name(i), fw_length(sketch->places[i]));
    }
    return true;
}

static double height_of(const fw_anatomy *anatomy, const fw_anchor *rim) {
    return fw_place_of_anchor(anatomy, &rim[FW_RIM_POINTS / 2]).y;
}

/* Takes the network's points, unless it saw no person or the openings show a cartoon. */
static bool guess_human(const fw_study *study, fw_sketch *guess) {
    const fw_anatomy *anatomy = study->anatomy;
    if (!fw_is_human_face(&study->reading) || (anatomy->face.nose < FW_FLAT_NOSE && study->reading.misfit > BAD_FIT))
        return false;
    fw_pick_landmarks(study->reading.points, guess->places);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        guess->places[i] = fw_to_face(&anatomy->face.frame, guess->places[i]);
        guess->doubts[i] =
            i < FW_NOSE_POINTS || (i >= FW_EYE_POINTS && i < FW_OUTER_LIP_POINTS) ? FW_DOUBT_MEASURED : FW_DOUBT_READ;
    }
    if (!fw_has_open_eyes(anatomy))
        return true;
    const fw_opening *eye = &anatomy->eyes[FW_LEFT];
    return height_of(anatomy, eye->upper) - height_of(anatomy, eye->lower) <
               TALLEST_HUMAN_EYE * fw_max(anatomy->face.nose, FW_FLAT_NOSE) &&
           (!anatomy->lips.is_found ||
            fabs(height_of(anatomy, anatomy->lips.upper) - guess->places[FW_UPPER_LIP].y) < MOST_MOUTH_MISS);
}

static bool draw_sketch(fw_context *ctx, const fw_mesh *mesh, const fw_study *study, fw_sketch *sketch) {
    const fw_anatomy *anatomy = study->anatomy;
    fw_sketch guess = {0};
    bool is_human = guess_human(study, &guess);
    fw_pin_to_rims(anatomy, is_human ? &guess : NULL, sketch);

    if (is_human)
        fw_follow_chin(anatomy, &guess);
    else if (!fw_guess_cartoon(ctx, mesh, study, sketch, &guess))
        return false;
    if (sketch->pins[FW_INNER_LIP_POINTS + 1] != FW_PINNED_TO_RIM)
        fw_follow_groove(anatomy, &guess);
    if (!fw_bend_to_pins(ctx, &guess, study->is_symmetric, sketch))
        return false;

    /* Unless the network or the user vouches for a face, it takes open eyes and a nose or a mouth under them. Without
     * those it might be upside down, and nothing on it is sure. */
    bool is_vouched_for = is_human || (fw_has_open_eyes(anatomy) &&
                                       fw_min(sketch->doubts[FW_NOSE_TIP], sketch->doubts[FW_UPPER_LIP]) < FW_DOUBTFUL);
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        is_vouched_for |= sketch->pins[i] == FW_PINNED_BY_USER;
    for (size_t i = 0; i < FW_LANDMARK_COUNT && !is_vouched_for; i++)
        sketch->doubts[i] = FW_DOUBT_GUESSED;

    if (study->is_symmetric)
        fw_make_symmetric(anatomy, sketch);
    fw_lay_on_skin(anatomy, sketch);
    return true;
}

/* The landmarks that look among the triangles at a vertex: one bit each, in two words. */
typedef struct landmark_set {
    uint64_t words[2];
} landmark_set;

/* One for each vertex of the excerpt. A point keeps to its own nodes, since the other lip may be just as near. */
static landmark_set *mark_vertices(fw_context *ctx, fw_arena *arena, const fw_surface *surface,
                                   const fw_sketch *sketch) {
    landmark_set *of_node = FW_NEW(ctx, arena, landmark_set, surface->node_count);
    landmark_set *of_vertex = of_node ? FW_NEW_UNSET(ctx, arena, landmark_set, surface->vertex_count) : NULL;
    for (size_t i = 0; of_vertex && i < FW_LANDMARK_COUNT; i++)
        for (size_t k = 0; k < 3; k++)
            of_node[sketch->anchors[i].vertices[k]].words[i / 64] |= (uint64_t)1 << i % 64;
    for (size_t v = 0; of_vertex && v < surface->vertex_count; v++)
        of_vertex[v] = of_node[surface->node_of_vertex[v]];
    return of_vertex;
}

static void try_triangle(const fw_mesh *mesh, const uint32_t v[3], uint32_t triangle, fw_vec3 target, double *least,
                         fw_landmark *point) {
    fw_anchor anchor = {{v[0], v[1], v[2]}, {0}};
    double distance2 = fw_closest_on_triangle(target, mesh->positions[v[0]], mesh->positions[v[1]],
                                              mesh->positions[v[2]], anchor.weights);
    if (!(distance2 < *least))
        return;
    *least = distance2;
    point->location = fw_anchored_location(mesh->positions, anchor);
    point->triangle = triangle;
    memcpy(point->barycentric, anchor.weights, sizeof anchor.weights);
}

/* From the nodes of the excerpt's surface to the mesh's own triangles, in one pass over those. */
static bool anchor_to_mesh(fw_context *ctx, const fw_mesh *mesh, const fw_study *study, const fw_sketch *sketch,
                           fw_landmarks *found) {
    FW_SCOPED_ARENA(scratch);
    const landmark_set *sets = mark_vertices(ctx, &scratch, study->anatomy->surface, sketch);
    if (!sets)
        return false;
    fw_vec3 targets[FW_LANDMARK_COUNT];
    double least[FW_LANDMARK_COUNT];
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        targets[i] = fw_from_face(&study->anatomy->face.frame, sketch->places[i]);
        least[i] = INFINITY;
    }

    uint32_t triangle = 0;
    for (size_t f = 0; f < mesh->face_count; f++) {
        for (size_t c = mesh->face_starts[f] + 2; c < mesh->face_starts[f + 1]; c++, triangle++) {
            const uint32_t v[3] = {mesh->corners[mesh->face_starts[f]], mesh->corners[c - 1], mesh->corners[c]};
            for (size_t k = 0; k < 3; k++) {
                uint32_t own = study->head.vertex_of[v[k]];
                for (size_t word = 0; word < 2 && own != FW_NONE; word++) {
                    for (uint64_t bits = sets[own].words[word]; bits; bits &= bits - 1) {
                        size_t i = 64 * word + (size_t)__builtin_ctzll(bits);
                        try_triangle(mesh, v, triangle, targets[i], &least[i], &found->points[i]);
                    }
                }
            }
        }
    }
    return true;
}

/* A given point stays on whatever it was put on. */
static fw_anchor anchor_given(const fw_study *study, const fw_location *location) {
    const fw_surface *surface = study->anatomy->surface;
    uint32_t vertex = location->is_anchored ? study->head.vertex_of[fw_heaviest_vertex(&location->anchor)] : FW_NONE;
    return vertex == FW_NONE ? fw_bvh_closest(surface->bvh, location->position).anchor
                             : fw_vertex_anchor(surface->node_of_vertex[vertex]);
}

bool fw_find_landmarks(fw_context *ctx, const fw_mesh *mesh, const fw_given_landmarks *given, fw_landmarks *found) {
    static const fw_given_landmarks NONE_GIVEN;
    FW_SCOPED_ARENA(scratch);
    given = given ? given : &NONE_GIVEN;
    fw_subject subject = {.mesh = mesh};
    if (!fw_excerpt_mesh(ctx, &scratch, mesh, fw_vec(0, 0, 0), INFINITY, FW_ENOUGH_TRIANGLES, &subject.whole) ||
        !(subject.surface = fw_surface_build(ctx, &scratch, subject.whole.mesh)) ||
        !fw_reader_create(ctx, &scratch, &subject.reader))
        return false;
    if (subject.surface->triangle_count == 0)
        return fw_fail(ctx, FW_ERROR_NO_FACE, "no face was found, since the mesh has no surface but only points");

    fw_study study;
    fw_sketch sketch = {0};
    if (!fw_locate_face(ctx, &scratch, &subject, given, &study))
        return false;
    if (!study.anatomy)
        return refuse(ctx,
                      memchr(given->is_given, true, sizeof given->is_given) ? "at the given landmarks" : "on the mesh");
    if (!pin_given(ctx, &study.anatomy->face.frame, given, &sketch) || !draw_sketch(ctx, mesh, &study, &sketch))
        return false;

    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++)
        if (given->is_given[i])
            sketch.anchors[i] = anchor_given(&study, &given->locations[i]);
    *found = (fw_landmarks){.frame = study.anatomy->face.frame};
    if (!anchor_to_mesh(ctx, mesh, &study, &sketch, found))
        return false;
    for (size_t i = 0; i < FW_LANDMARK_COUNT; i++) {
        found->points[i].doubt = given->is_given[i] ? 0 : sketch.doubts[i];
        if (given->is_given[i])
            found->points[i].location = given->locations[i];
    }
    found->frame.span = fw_distance(found->points[FW_RIGHT_EYE_CORNER].location.position,
                                    found->points[FW_LEFT_EYE_CORNER].location.position);
    return isnormal(found->frame.span) || refuse(ctx, "whose eyes are apart");
}

void fw_warn_of_doubts(fw_context *ctx, const fw_landmarks *found, const char *role) {
    /* A list of all 68 would be cut short, so the points that mend the most come first. */
    static const uint8_t FIRST[] = {36, 45, 39, 42, 48, 54, FW_NOSE_TIP, FW_CHIN};
    char list[150] = "";
    size_t count = 0;
    for (size_t turn = 0; turn < FW_LENGTH(FIRST) + FW_LANDMARK_COUNT; turn++) {
        size_t i = turn < FW_LENGTH(FIRST) ? FIRST[turn] : turn - FW_LENGTH(FIRST);
        if (found->points[i].doubt <= FW_DOUBTFUL || (turn >= FW_LENGTH(FIRST) && memchr(FIRST, (int)i, sizeof FIRST)))
            continue;
        fw_list_append(list, sizeof list, fw_landmark_name(i));
        count++;
    }
    if (count > 0)
        fw_warn(ctx, "doubtful_landmarks", "%zu of the landmarks found on %s are guesses; check, or give: %s", count,
                role, list);
}
