/* A joint's inverse bind matrix makes up for its move, so that at rest the skin does to vertices what it did before. */
#include "formats/gltf/move_joints.h"

/* Joints whose matrices agree to this share of their size are in the bind pose, but for an exporter's rounding. */
#define POSE_TOLERANCE 1e-4

enum {
    SHOWN = 1,
    SHOWN_ELSEWHERE = 2
};

static bool is_in_bind_pose(const fw_gltf_skin *skin, const fw_mesh *mesh) {
    const fw_affine *first = skin->matrices;
    for (const fw_affine *matrix = first + 1; matrix < first + skin->count; matrix++) {
        if (fw_distance(matrix->shift, first->shift) > POSE_TOLERANCE * fw_box_diagonal(mesh->bounds))
            return false;
        for (size_t k = 0; k < 3; k++)
            if (fw_distance(matrix->linear.rows[k], first->linear.rows[k]) >
                POSE_TOLERANCE * fw_length(first->linear.rows[k]))
                return false;
    }
    return true;
}

/* With `whole`, the bind pose makes that motion too, as the first joint sees it. A skin that rests in another pose
 * needs this: each limb would make the motion in a direction of its own in the bind pose, and tear the mesh apart
 * there. Sets `has_moved` if the skin then takes vertices elsewhere. */
static bool bind_again(fw_gltf_job *job, const fw_gltf_skin *old, const fw_affine *whole, fw_gltf_skin *skin,
                       bool *has_moved) {
    *skin = *old;
    skin->binds = FW_NEW(job->editor->ctx, &job->editor->arena, fw_affine, old->count);
    skin->matrices = FW_NEW(job->editor->ctx, &job->editor->arena, fw_affine, old->count);
    if (!skin->binds || !skin->matrices)
        return false;
    fw_affine back, from_world;
    *has_moved = whole && fw_affine_invert(whole, &back) && fw_affine_invert(old->matrices, &from_world);
    bool moves_whole = *has_moved;
    if (moves_whole) {
        back = fw_affine_compose(&back, old->matrices);
        back = fw_affine_compose(&from_world, &back);
    }

    for (size_t j = 0; j < old->count; j++) {
        const fw_affine *world = &job->scene->tree.nodes[old->nodes[j]].world;
        fw_affine matrix = old->matrices[j], inverse;
        skin->binds[j] = old->binds[j];
        if (moves_whole) {
            matrix = fw_affine_compose(&matrix, &back);
            matrix = fw_affine_compose(whole, &matrix);
        }
        if (moves_whole || !fw_affine_equal(world, &job->source->tree.nodes[old->nodes[j]].world)) {
            /* A joint with a scale of 0 has no inverse, and takes its vertices along. */
            if (fw_affine_invert(world, &inverse)) {
                skin->binds[j] = fw_affine_compose(&inverse, &matrix);
            } else {
                matrix = fw_affine_compose(world, &old->binds[j]);
                *has_moved = true;
            }
        }
        skin->matrices[j] = matrix;
    }
    return true;
}

static bool write_binds(fw_gltf_editor *editor, const fw_gltf_skin *old, const fw_gltf_skin *skin, uint32_t replaces,
                        cJSON *json) {
    FW_SCOPED_ARENA(scratch);
    double *columns = FW_NEW_UNSET(editor->ctx, &scratch, double, 16 * skin->count);
    if (!columns)
        return false;
    bool has_changed = false;
    for (size_t j = 0; j < skin->count; j++) {
        has_changed |= !fw_affine_equal(&skin->binds[j], &old->binds[j]);
        fw_affine_to_columns(&skin->binds[j], columns + 16 * j);
    }
    if (has_changed)
        fw_gltf_put_number(editor, json, "inverseBindMatrices",
                           fw_gltf_add_floats(editor, columns, skin->count, 16, FW_GLTF_FOR_OTHER, replaces));
    return !editor->has_failed;
}

bool fw_gltf_move_skins(fw_gltf_job *job, const fw_moved_joints *joints, bool *has_moved) {
    FW_SCOPED_ARENA(scratch);
    fw_gltf_editor *editor = job->editor;
    const fw_gltf_tree *tree = &job->source->tree;
    size_t count = job->source->document->skins.count, total = count;
    cJSON *list = fw_gltf_get(editor->root, "skins"), **items = fw_gltf_items(editor, list, 0);
    unsigned *uses = FW_NEW(editor->ctx, &scratch, unsigned, count);
    uint32_t *copies = fw_arena_unset_indices(editor->ctx, &scratch, count);
    fw_gltf_skin *skins = job->scene->skins = FW_NEW(editor->ctx, &editor->arena, fw_gltf_skin, count);
    if (!items || !uses || !copies || !skins)
        return false;
    for (size_t n = 0; n < tree->count; n++)
        if (fw_gltf_index(job->nodes[n], "skin") != FW_NONE)
            uses[fw_gltf_index(job->nodes[n], "skin")] |= tree->nodes[n].is_elsewhere ? SHOWN_ELSEWHERE : SHOWN;

    fw_affine identity = fw_affine_identity();
    for (size_t s = 0; s < count; s++) {
        const fw_gltf_skin *old = &job->source->skins[s];
        uint32_t accessor = fw_gltf_index(items[s], "inverseBindMatrices");
        bool moves_whole = (uses[s] & SHOWN) && !fw_affine_equal(&joints->whole, &identity) && old->count > 1 &&
                           !is_in_bind_pose(old, job->output->mesh);

        /* Other scenes keep the bind pose that their meshes are in, and this one gets a copy of the skin. */
        if (moves_whole && (uses[s] & SHOWN_ELSEWHERE)) {
            cJSON *copy = fw_gltf_put(editor, list, NULL, fw_gltf_copy(editor, items[s]));
            if (!bind_again(job, old, NULL, &skins[s], &has_moved[s]) ||
                !write_binds(editor, old, &skins[s], accessor, items[s]))
                return false;
            items[s] = copy;
            copies[s] = (uint32_t)total++;
        }
        if (!bind_again(job, old, moves_whole ? &joints->whole : NULL, &skins[s], &has_moved[s]) ||
            !write_binds(editor, old, &skins[s], accessor, items[s]))
            return false;
    }

    for (size_t n = 0; n < tree->count; n++) {
        uint32_t skin = fw_gltf_index(job->nodes[n], "skin");
        if (skin != FW_NONE && copies[skin] != FW_NONE && !tree->nodes[n].is_elsewhere)
            fw_gltf_put_number(editor, job->nodes[n], "skin", copies[skin]);
    }
    return !editor->has_failed;
}
