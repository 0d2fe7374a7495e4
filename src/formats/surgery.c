#include "formats/surgery.h"

#include "formats/fbx/surgery.h"
#include "formats/gltf/surgery.h"
#include "formats/mesh_file.h"
#include "formats/obj/surgery.h"
#include "formats/part_material.h"

/* The last that FBX tells apart, and so the least likely to be taken. */
#define PARTS_SMOOTHING_GROUP 31

/* An FBX that is read again needs the images that came with it. */
static bool find_image(void *self, fw_bytes name, fw_bytes *content) {
    const fw_materials *materials = self;
    for (size_t i = 0; materials && i < materials->count * FW_MAP_KIND_COUNT; i++) {
        const fw_texture_map *map = &materials->items[i / FW_MAP_KIND_COUNT].maps[i % FW_MAP_KIND_COUNT];
        if (map->image.data && fw_is_companion_named(map->name, name, true)) {
            *content = map->image;
            return true;
        }
    }
    return false;
}

/* For a format that only names its materials: those that came with the mesh or else plain ones, and the parts'. */
static const fw_materials *define_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                            const fw_surgery *surgery) {
    const fw_materials *sent = mesh->file ? mesh->file->materials : NULL;
    fw_palette plain = {0};
    if (!sent && !fw_choose_materials(ctx, arena, mesh, &plain))
        return NULL;
    fw_materials old = sent ? *sent : (fw_materials){.count = plain.count, .items = plain.materials};
    fw_materials *all = FW_NEW(ctx, arena, fw_materials, 1);
    fw_material *items = all ? FW_NEW(ctx, arena, fw_material, old.count + surgery->part_count) : NULL;
    if (!items)
        return NULL;
    for (size_t m = 0; m < old.count; m++)
        items[m] = old.items[m];

    /* Vertices' colours multiply the material's, so each then has the square root, which serves by itself too. */
    for (size_t p = 0; p < surgery->part_count; p++) {
        fw_material *material = &items[old.count + p];
        *material = fw_material_of_part(&surgery->parts[p]);
        for (size_t k = 0; mesh->colors && k < 3; k++)
            material->color[k] = sqrt(material->color[k]);
    }
    *all = (fw_materials){old.count + surgery->part_count, items, old.missing_library, NULL};
    return all;
}

/* A writer that has to make up normals must not round the lips off into the lining. */
static const uint32_t *shade_parts_apart(fw_context *ctx, fw_arena *arena, const fw_mesh *changed,
                                         const uint32_t *groups, const fw_surgery *surgery) {
    uint32_t *apart = FW_NEW_UNSET(ctx, arena, uint32_t, changed->face_count);
    size_t first_part = changed->face_count - (surgery->face_count - surgery->parts->first_face);
    for (size_t f = 0; apart && f < changed->face_count; f++)
        apart[f] = f >= first_part ? PARTS_SMOOTHING_GROUP : groups ? groups[f] : 1;
    return apart;
}

static fw_mesh *operate_on_file(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                                uint32_t *places) {
    FW_SCOPED_BUFFER(out, ctx);
    fw_format format = mesh->file->format;
    bool ok = format == FW_FORMAT_OBJ   ? fw_obj_operate(ctx, mesh, surgery, &out)
              : format == FW_FORMAT_FBX ? fw_fbx_operate(ctx, mesh, surgery, places, &out)
                                        : fw_gltf_operate(ctx, mesh, surgery, places, &out);
    fw_bytes bytes = {.size = out.size};
    bytes.data = ok ? fw_buffer_keep(ctx, &out, arena) : NULL;
    if (!bytes.data)
        return NULL;

    /* What the reader has to say of the file, it has said already. */
    size_t warning_count = ctx->warning_count;
    fw_companions images = {find_image, (void *)mesh->file->materials};
    fw_mesh *changed = fw_read_mesh_with(ctx, arena, bytes, format == FW_FORMAT_FBX ? &images : NULL);
    ctx->warning_count = warning_count;
    return changed;
}

const fw_mesh *fw_operate(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_surgery *surgery,
                          uint32_t *places) {
    const fw_mesh_file *old = mesh->file ? mesh->file : &(fw_mesh_file){.format = FW_FORMAT_JSON};
    bool holds_rig = fw_format_info_of(old->format)->holds_rig;
    bool keeps_file = mesh->file && (holds_rig || old->format == FW_FORMAT_OBJ);
    for (uint32_t v = 0; v < mesh->vertex_count + surgery->vertex_count; v++)
        places[v] = v;
    fw_mesh *changed =
        keeps_file ? operate_on_file(ctx, arena, mesh, surgery, places) : fw_apply_surgery(ctx, arena, mesh, surgery);
    fw_mesh_file *file = changed ? FW_NEW(ctx, arena, fw_mesh_file, 1) : NULL;
    if (!file)
        return NULL;

    /* A PLY or an STL holds no shapes, so its bytes are of no more use. The parts' materials are not the user's, and
     * no loss in a format that has none. */
    *file = keeps_file ? *changed->file : (fw_mesh_file){.format = FW_FORMAT_JSON, .bytes = fw_bytes_of("")};
    file->extras = old->extras;
    file->extras_beyond_rig = old->extras_beyond_rig;
    if (!holds_rig) {
        file->materials = define_materials(ctx, arena, mesh, surgery);
        file->smoothing_groups = shade_parts_apart(ctx, arena, changed, file->smoothing_groups, surgery);
        if (!file->materials || !file->smoothing_groups)
            return NULL;
    }
    if (!old->materials || old->materials->count == 0)
        file->library_count = 0;
    changed->file = file;
    return changed;
}
