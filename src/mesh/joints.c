/* A joint has two witnesses. Its own vertices place it if they surround it or move as one, as an eyeball does. Where
 * they do neither, as the skin of a jaw, the flesh around the joint does, which includes its parent's. */
#include "mesh/joints.h"

#include "base/classes.h"
#include "mesh/flow.h"
#include "mesh/rounding.h"

/* A fit reads about this many of a joint's vertices at most. */
#define MAX_SAMPLES 1024
/* A joint's vertices count as flat below a thickness of 3%. All vertices together have nothing else to go by. */
#define JOINT_FLATNESS 1e-3
#define WHOLE_FLATNESS 1e-10
/* A joint's own vertices prevail where the witnesses differ by more than this many times their doubt. */
#define DOUBT_MARGIN 3
/* The character turns or grows as a whole if its misfit is below this share of what that explains. */
#define WHOLE_MISFIT 0.25
/* The sine of half a degree. Less is a by-product of reshaping, and not worth new rotations. */
#define SMALLEST_TURN 0.0087

/* The vertices that a joint carries, thinned. */
typedef struct joint_load {
    const fw_flow_sample *samples;
    size_t count;
    double radius;   /* the root mean square of their distances from their centre */
    uint32_t bearer; /* the joint itself if it carries any, or else the nearest above it that does; or FW_NONE */
} joint_load;

typedef struct fw_joint_loads {
    joint_load *of;
    fw_flow whole;
    fw_flow_sample *nearby; /* room for two loads */
} fw_joint_loads;

/* The area around each vertex, so that a finely meshed face does not outvote its skull. No vertex gets none. */
static double *vertex_areas(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    double *areas = FW_NEW(ctx, arena, double, mesh->vertex_count), total = 0;
    for (size_t face = 0; areas && face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face], end = mesh->face_starts[face + 1];
        double area = fw_length(fw_mesh_face_normal(mesh, mesh->positions, face));
        total += area;
        for (size_t corner = first; corner < end; corner++)
            areas[mesh->corners[corner]] += area / (double)(end - first);
    }
    for (size_t v = 0; areas && v < mesh->vertex_count; v++)
        areas[v] = (total > 0 ? areas[v] / total : 0) + 1e-6 / (double)mesh->vertex_count;
    return areas;
}

/* Keeps MAX_SAMPLES or so, each with the weight of those that were passed over before it. Returns how many. */
static size_t thin(fw_flow_sample *samples, size_t count) {
    if (count <= MAX_SAMPLES)
        return count;
    double total = 0, pending = 0;
    for (size_t i = 0; i < count; i++)
        total += samples[i].weight;
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < MAX_SAMPLES; i++) {
        pending += samples[i].weight;
        if (pending >= total / MAX_SAMPLES) {
            samples[kept] = samples[i];
            samples[kept++].weight = pending;
            pending = 0;
        }
    }
    return kept;
}

static double radius_of(const fw_flow_sample *samples, size_t count) {
    fw_vec3 centre = {0};
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        total += samples[i].weight;
    for (size_t i = 0; total > 0 && i < count; i++)
        centre = fw_add_scaled(centre, samples[i].point, samples[i].weight / total);
    for (size_t i = 0; total > 0 && i < count; i++)
        sum += samples[i].weight / total * fw_distance2(samples[i].point, centre);
    return sqrt(sum);
}

/* Gives each joint its samples, and fits the motion of them all. */
static bool gather_loads(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved,
                         fw_joint_loads *loads) {
    FW_SCOPED_ARENA(scratch);
    size_t count = mesh->influence_starts[mesh->vertex_count];
    const double *areas = vertex_areas(ctx, &scratch, mesh);
    uint32_t *joints = FW_NEW_UNSET(ctx, &scratch, uint32_t, count);
    uint32_t *vertices = FW_NEW_UNSET(ctx, &scratch, uint32_t, count);
    if (!areas || !joints || !vertices)
        return false;

    /* Sort the influences by joint. */
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        for (size_t i = mesh->influence_starts[v]; i < mesh->influence_starts[v + 1]; i++) {
            joints[i] = mesh->influences[i].joint;
            vertices[i] = v;
        }
    }
    fw_lists carried;
    fw_flow_sample *samples = FW_NEW_UNSET(ctx, arena, fw_flow_sample, count), *next = samples;
    if (!samples || !fw_lists_by_key(ctx, &scratch, joints, count, mesh->joint_count, &carried))
        return false;

    /* Weights are squared, since a vertex that a joint only shares says little of it. */
    for (uint32_t j = 0; j < mesh->joint_count; j++) {
        size_t size = carried.starts[j + 1] - carried.starts[j];
        for (size_t k = 0; k < size; k++) {
            uint32_t i = carried.items[carried.starts[j] + k], v = vertices[i];
            double share = mesh->influences[i].weight;
            next[k] =
                (fw_flow_sample){mesh->positions[v], fw_sub(moved[v], mesh->positions[v]), share * share * areas[v]};
        }
        size = thin(next, size);
        uint32_t parent = mesh->joints[j].parent, above = parent == FW_NONE ? FW_NONE : loads->of[parent].bearer;
        loads->of[j] = (joint_load){next, size, radius_of(next, size), size > 0 ? j : above};
        next += size;
    }
    loads->whole = fw_fit_flow(samples, (size_t)(next - samples), &(fw_flow){0}, WHOLE_FLATNESS);
    return true;
}

/* The motion around a point of what up to two joints carry. The first sets how far that reaches. */
static fw_flow fit_around(const fw_joint_loads *loads, fw_vec3 point, uint32_t joint, uint32_t other) {
    if (joint == FW_NONE)
        return loads->whole;
    const uint32_t both[] = {joint, other};
    double reach2 = loads->of[joint].radius * loads->of[joint].radius / 4;
    size_t count = 0;
    for (size_t k = 0; k < 2 && both[k] != FW_NONE; k++) {
        for (size_t i = 0; i < loads->of[both[k]].count; i++) {
            fw_flow_sample sample = loads->of[both[k]].samples[i];
            double nearness = reach2 > 0 ? reach2 / (reach2 + fw_distance2(sample.point, point)) : 1;
            sample.weight *= nearness * nearness;
            loads->nearby[count++] = sample;
        }
    }
    return fw_fit_flow(loads->nearby, count, &loads->whole, JOINT_FLATNESS);
}

/* A motion that no float could hold, or that is out of all range, is none. */
static fw_vec3 move_point(fw_vec3 point, fw_vec3 motion, const fw_flow *by) {
    double noise = fw_max(fw_float_rounding(point), fw_float_rounding(by->centre)) / 8;
    return fw_length(motion) > noise && fw_is_in_range(fw_add(point, motion)) ? fw_add(point, motion) : point;
}

static fw_vec3 place_joint(const fw_joint_loads *loads, const fw_mesh *mesh, uint32_t joint) {
    const joint_load *load = &loads->of[joint];
    fw_vec3 point = mesh->joints[joint].rest.shift;
    uint32_t parent = mesh->joints[joint].parent;
    uint32_t above = load->count > 0 && parent != FW_NONE ? loads->of[parent].bearer : FW_NONE;
    fw_flow around = fit_around(loads, point, load->bearer, above);
    fw_vec3 motion = fw_flow_motion(&around, point);
    if (load->count == 0)
        return move_point(point, motion, &around);

    /* Go over to the joint's own vertices, smoothly, as their word grows surer. */
    fw_flow own = fw_fit_flow(load->samples, load->count, &around, JOINT_FLATNESS);
    fw_vec3 difference = fw_sub(fw_flow_motion(&own, point), motion);
    if (!fw_is_zero(difference)) {
        double doubt = DOUBT_MARGIN * fw_flow_doubt(&own, point) / fw_length(difference);
        motion = fw_add_scaled(motion, difference, 1 / (1 + pow(doubt, 4)));
    }
    return move_point(point, motion, &around);
}

/* Finds the turn and growth that the character makes as a whole, if it makes any. */
static void describe_whole(const fw_mesh *mesh, fw_moved_joints *joints) {
    const fw_flow *flow = &joints->loads->whole;
    double explained = 0, total = 0;
    for (const joint_load *load = joints->loads->of; load < joints->loads->of + mesh->joint_count; load++) {
        for (const fw_flow_sample *sample = load->samples; sample < load->samples + load->count; sample++) {
            explained += sample->weight * fw_distance2(fw_flow_motion(flow, sample->point), flow->motion);
            total += sample->weight;
        }
    }

    /* They count where they explain the motion. A mirror image has no turn. */
    fw_mat3 stretch = fw_flow_stretch(flow);
    double volume = fw_mat3_determinant(&stretch), scale = 1;
    joints->turn = joints->stretch = fw_mat3_identity();
    if (flow->misfit < WHOLE_MISFIT * sqrt(explained / total) && fw_mat3_distance_from_identity(&stretch) > 1e-6) {
        fw_mat3 turn = fw_nearest_rotation(&stretch);
        joints->stretch = stretch;
        if (volume > 0 && fw_mat3_distance_from_identity(&turn) > SMALLEST_TURN)
            joints->turn = turn;
        if (volume > 1e-18)
            scale = cbrt(volume);
    }

    for (size_t k = 0; k < 3; k++)
        joints->whole.linear.rows[k] = fw_scale(joints->turn.rows[k], scale);
    joints->whole.shift =
        fw_sub(move_point(flow->centre, flow->motion, flow), fw_mat3_apply(&joints->whole.linear, flow->centre));
}

const fw_moved_joints *fw_follow_joints(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved) {
    fw_moved_joints *joints = FW_NEW(ctx, arena, fw_moved_joints, 1);
    fw_joint_loads *loads = FW_NEW(ctx, arena, fw_joint_loads, 1);
    if (!joints || !loads)
        return NULL;
    joints->loads = loads;
    joints->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->joint_count);
    loads->of = FW_NEW(ctx, arena, joint_load, mesh->joint_count);
    loads->nearby = FW_NEW_UNSET(ctx, arena, fw_flow_sample, (size_t)2 * MAX_SAMPLES);
    if (!joints->positions || !loads->of || !loads->nearby || !gather_loads(ctx, arena, mesh, moved, loads))
        return NULL;

    describe_whole(mesh, joints);
    for (uint32_t j = 0; j < mesh->joint_count; j++) {
        joints->positions[j] = place_joint(loads, mesh, j);
        if (!fw_check_running(ctx))
            return NULL;
    }
    return joints;
}

fw_vec3 fw_follow_attachment(const fw_moved_joints *joints, uint32_t joint, fw_vec3 point, double *scale) {
    fw_flow flow = fit_around(joints->loads, point, joints->loads->of[joint].bearer, FW_NONE);
    fw_mat3 stretch = fw_flow_stretch(&flow);
    *scale = fw_mat3_distance_from_identity(&stretch) > 1e-6 ? cbrt(fabs(fw_mat3_determinant(&stretch))) : 1;
    return move_point(point, fw_flow_motion(&flow, point), &flow);
}
