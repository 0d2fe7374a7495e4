#include "transfer/contacts.h"

/* Smaller openings and motions than this are noise. */
#define LEAST_GAP 0.02
/* Two rims meet if the shape leaves less than this share of their gap. */
#define MEETING_SHARE 0.5
/* Rims face each other if their flesh lies within 60 degrees of straight behind them. */
#define FACING_COSINE 0.5
/* A correction fades out at this distance, and is shared evenly among contacts within CORE. */
#define REACH 0.5
#define CORE 0.05
/* The user said where these belong, so they count for more than rims that were matched by shape. */
#define LANDMARK_WEIGHT 10
/* As a share of the opening. */
#define OVERLAP 0.07
/* An opening with less than this share of the source's gap is shut. */
#define SHUT_SHARE 0.35

typedef struct contact {
    fw_vec3 place;
    fw_mat3 correction; /* of a motion */
    double certainty, weight;
    uint32_t shut_node;
} contact;

static bool faces(const fw_rim *rim, fw_vec3 direction) {
    return rim->is_landmark || fw_dot(direction, rim->away) < -FACING_COSINE * fw_length(direction);
}

/* The rim that `rim` comes closest to for their distance at rest. Landmarks meet only each other. */
static const fw_rim *find_opposite(const fw_correspondence *map, const fw_rim *rim, const fw_vec3 *plain,
                                   double *share_left) {
    const fw_rim *best = NULL;
    double least2 = MEETING_SHARE * MEETING_SHARE;
    for (const fw_rim *other = map->rims; other < map->rims + map->rim_count; other++) {
        fw_vec3 before = fw_sub(rim->origin, other->origin);
        fw_vec3 after = fw_add(before, fw_sub(plain[rim->node], plain[other->node]));
        if (fw_length2(after) < least2 * fw_length2(before) && fw_length2(before) > LEAST_GAP * LEAST_GAP &&
            other->is_landmark == rim->is_landmark && faces(other, before)) {
            least2 = fw_length2(after) / fw_length2(before);
            best = other;
        }
    }
    *share_left = sqrt(least2);
    return best;
}

static contact make_contact(const fw_correspondence *map, const fw_rim *a, const fw_rim *b, const fw_vec3 *plain,
                            const fw_vec3 *adapted) {
    fw_vec3 source_gap = fw_sub(a->origin, b->origin);
    fw_vec3 gap = fw_sub(map->target.positions[a->node], map->target.positions[b->node]);
    fw_vec3 closing = fw_sub(plain[a->node], plain[b->node]);
    /* The source closes this share of its gap. What else it does is carried over in proportion. */
    double share = -fw_length2(closing) / fw_dot(source_gap, closing);
    fw_vec3 remainder = fw_in_proportion(&map->proportions, a->node, fw_add_scaled(closing, source_gap, share));
    /* What stays open is mostly the rims' thickness, which does not grow with the opening. */
    double growth = fw_max(1, fw_dot(gap, closing) / fw_dot(source_gap, closing));
    double target_share = 1 - (1 - share) / growth;
    fw_vec3 lacking = fw_sub(fw_add_scaled(remainder, gap, -target_share), fw_sub(adapted[a->node], adapted[b->node]));
    /* A slit shows and an overlap does not, so the more the heads differ, the more firmly they close. */
    double unlikeness = fw_distance(gap, source_gap) / fw_length(source_gap);
    lacking = fw_add_scaled(lacking, gap, -fw_min(OVERLAP, unlikeness) * fw_smoothstep(5 * (share - 0.7)));
    bool is_shut = fw_dot(gap, closing) > SHUT_SHARE * fw_dot(source_gap, closing);
    contact made = {.place = fw_add_scaled(map->target.positions[a->node], gap, -0.5),
                    .shut_node = is_shut ? a->node : FW_NONE};
    fw_mat3_add_outer(&made.correction, fw_scale(lacking, 1 / fw_length2(closing)), closing);
    return made;
}

/* A smile squeezes the mouth's corner as it carries it far. Correcting that squeeze would scale the whole smile. */
static bool is_mostly_closing(fw_vec3 a, fw_vec3 b) {
    return fw_distance2(a, b) > 0.5 * fw_max(fw_length2(a), fw_length2(b));
}

static size_t find_contacts(const fw_correspondence *map, const fw_vec3 *plain, const fw_vec3 *adapted,
                            contact *contacts) {
    size_t count = 0;
    for (const fw_rim *rim = map->rims; rim < map->rims + map->rim_count; rim++) {
        if (fw_length2(plain[rim->node]) < LEAST_GAP * LEAST_GAP || !faces(rim, plain[rim->node]))
            continue;
        double share_left = 0;
        const fw_rim *opposite = find_opposite(map, rim, plain, &share_left);
        if (!opposite || !is_mostly_closing(plain[rim->node], plain[opposite->node]))
            continue;
        contact *made = &contacts[count++];
        *made = make_contact(map, rim, opposite, plain, adapted);
        made->certainty = 1 - fw_smoothstep(share_left / MEETING_SHARE);
        made->weight = made->certainty * (rim->is_landmark ? LANDMARK_WEIGHT : 1);
    }
    return count;
}

/* Shepard's interpolation of the contacts' corrections. */
static fw_vec3 correction_at(fw_vec3 position, fw_vec3 motion, const contact *contacts, size_t count) {
    double total = 0;
    double presence = 0;
    fw_vec3 sum = {0};
    for (const contact *near = contacts; near < contacts + count; near++) {
        double distance2 = fw_distance2(position, near->place);
        if (distance2 >= REACH * REACH)
            continue;
        double fade = 1 - fw_smoothstep(2 * sqrt(distance2) / REACH - 1);
        double closeness = 1 / (distance2 + CORE * CORE);
        double weight = closeness * closeness * closeness * near->weight * fade;
        total += weight;
        presence = fw_max(presence, fade * fw_min(1, 2 * near->certainty));
        sum = fw_add_scaled(sum, fw_mat3_apply(&near->correction, motion), weight);
    }
    return total > 0 ? fw_scale(sum, presence / total) : sum;
}

static uint32_t find_shut_node(const contact *contacts, size_t count) {
    double shut = 0;
    double total = 0;
    uint32_t node = FW_NONE;
    for (const contact *each = contacts; each < contacts + count; each++) {
        total += each->weight;
        shut += each->shut_node == FW_NONE ? 0 : each->weight;
        node = each->shut_node == FW_NONE ? node : each->shut_node;
    }
    return shut > fw_max(0.5 * total, 2) ? node : FW_NONE;
}

bool fw_close_contacts(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *plain, fw_vec3 *adapted,
                       uint32_t *shut_node) {
    FW_SCOPED_ARENA(scratch);
    contact *contacts = FW_NEW_UNSET(ctx, &scratch, contact, map->rim_count);
    if (!contacts)
        return false;
    size_t count = find_contacts(map, plain, adapted, contacts);
    for (size_t n = 0; count > 0 && n < map->node_count; n++)
        if (!fw_is_zero(plain[n]))
            adapted[n] = fw_add(adapted[n], correction_at(map->target.positions[n], plain[n], contacts, count));
    *shut_node = find_shut_node(contacts, count);
    return true;
}
