#include "ops/output.h"

#include <assert.h>

#include "attachments/reshaped_rig.h"
#include "base/text.h"
#include "formats/shape_list.h"
#include "formats/zip.h"
#include "mesh/damage.h"
#include "mesh/motion.h"

/* As many digits as tell any two doubles apart. */
#define MAX_PRECISION 17

const fw_field FW_PRECISION_FIELDS[] = {
    {FW_FIELD(fw_output, precision, INTEGER), .low = 1, .high = MAX_PRECISION, .schema = "Precision", .example = "6",
     .help =
         "Significant digits in text formats. By default, coordinates resolve 1e-7 of the bounding box's diagonal."},
    {0},
};

static const fw_field TEXT_FIELDS[] = {
    {FW_ROWS(FW_PRECISION_FIELDS)},
    {FW_FIELD(fw_output, sparse, FLAG), .initial = "false", .schema = "Sparse",
     .help = "In the format `json`, each shape lists only the vertices that it moves, as `indices`."},
    {0},
};

static const char *const COMPRESSION_NAMES[] = {[FW_COMPRESSION_KEEP] = "keep", [FW_COMPRESSION_DROP] = "drop", NULL};

static const fw_field GEOMETRY_FIELDS[] = {
    {FW_FIELD(fw_output, normals, CHOICE), .choices = FW_NORMALS_NAMES, .initial = "update", .schema = "Normals",
     .example = "drop",
     .help = "Whether the mesh's normals turn with the surface, stay as they are, or are removed. A new glTF gets "
             "smooth ones where the mesh has none, unless this is `drop`."},
    {FW_FIELD(fw_output, compression, CHOICE), .choices = COMPRESSION_NAMES, .initial = "keep", .schema = "Compression",
     .example = "drop",
     .help = "Whether a glTF with meshopt or Draco stays compressed. Blender 3.4 cannot open meshopt."},
    {FW_FIELD(fw_output, units, CHOICE), .choices = FW_UNIT_NAMES, .initial = "m", .schema = "Units", .example = "cm",
     .help = "The unit of meshes whose format states none: OBJ, PLY, STL and JSON. A glTF or FBX made from one is then "
             "true "
             "to size, and meshes in different units are brought to that of `mesh`. Points and lengths stay in that "
             "unit, and `source_landmarks` in that of `source`."},
    {0},
};

static const fw_field EXISTING_FIELDS[] = {
    {FW_FIELD(fw_output, existing, CHOICE), .choices = FW_EXISTING_NAMES, .initial = "backup", .schema = "Existing",
     .example = "replace",
     .help = "For a new shape whose name the mesh has already. With `backup` it takes that name and index, and the old "
             "shape is appended as `NAME.original`, unless that exists. `replace` drops the old shape, and `keep` the "
             "new one."},
    {0},
};

const fw_field FW_MESH_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_MESH, .schema = "Format", .example = "glb",
     .help = "The result's format. By default it is that of the mesh, or `glb` if that cannot hold a new shape. `vrm` "
             "needs a mesh that is a VRM."},
    {FW_ROWS(TEXT_FIELDS)},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {0},
};

const fw_field FW_MOTION_OUTPUT_FIELDS[] = {
    {FW_ROWS(FW_MESH_OUTPUT_FIELDS)},
    {FW_FIELD(fw_output, as_shape, TEXT), .low = 1, .high = FW_MAX_SHAPE_NAME, .schema = "AsShape", .example = "smile",
     .help = "Leaves the vertices in place and adds the motion as a morph target of this name. The format must hold "
             "shapes."},
    {FW_ROWS(EXISTING_FIELDS)},
    {0},
};

const fw_field FW_SHAPES_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_SHAPES, .schema = "ShapesFormat", .example = "zip",
     .help = "The result's format. By default it is that of the mesh if that holds shapes, and else `glb`. `zip` gives "
             "OBJs: `neutral.obj`, and one for each shape that is made."},
    {FW_ROWS(TEXT_FIELDS)},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {FW_ROWS(EXISTING_FIELDS)},
    {0},
};

const fw_field FW_ANIMATION_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_ANIMATION, .initial = "pc2", .schema = "AnimationFormat",
     .example = "mdd", .help = "A point cache, or the mesh with new morph targets and their animation."},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {0},
};

bool fw_check_holds_shapes(fw_context *ctx, const fw_output *output, const char *maker) {
    if (!output->format.info || output->format.info->holds_shapes)
        return true;
    char list[96] = "";
    for (fw_format format = 0; format < FW_FORMAT_COUNT; format++)
        if (fw_format_info_of(format)->holds_shapes)
            fw_list_append(list, sizeof list, fw_format_info_of(format)->name);
    return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s needs a format that holds shapes (%s), not %s", maker, list,
                   output->format.info->name);
}

bool fw_check_output(fw_context *ctx, const fw_output *output) {
    return !output->as_shape || fw_check_holds_shapes(ctx, output, "as_shape");
}

static bool review_pose(fw_op *op, const fw_edit *edit) {
    fw_op_stage(op, "check");
    fw_damage damage;
    if (!fw_assess_damage(op->ctx, edit->mesh, edit->pose, &damage))
        return false;
    fw_note_count(&op->findings, "flipped_triangles", damage.flipped_triangles);
    fw_warn_of_damage(op->ctx, edit->mesh, &damage);
    return true;
}

/* One file of a zip: the mesh with the shape applied. */
static bool write_posed(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_write_options options,
                        const fw_shape *shape, fw_zip_entry *entry) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(file, ctx);
    fw_vec3 *positions = FW_NEW(ctx, &scratch, fw_vec3, mesh->vertex_count);
    if (!positions)
        return false;
    fw_shape_add_to(shape, positions);
    if (!fw_apply_motions(ctx, options.positions ? options.positions : mesh->positions, mesh->vertex_count, positions))
        return false;

    options.positions = positions;
    options.shape_count = 0;
    if (!fw_write_mesh(ctx, mesh, &options, &file))
        return false;
    *entry = (fw_zip_entry){shape->name, {.size = file.size}};
    entry->content.data = fw_buffer_keep(ctx, &file, arena);
    return entry->content.data;
}

static bool write_zip(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    size_t count = options->shape_count + 1;
    fw_zip_entry *entries = FW_NEW(ctx, &scratch, fw_zip_entry, count);
    if (!entries)
        return false;

    /* The OBJs are the shapes, so none is lost for want of a place in them. */
    fw_mesh bare = *mesh;
    bare.shape_count = 0;
    const fw_shape neutral = {.name = "neutral"};
    for (size_t i = 0; i < count; i++)
        if (!write_posed(ctx, &scratch, &bare, *options, i ? &options->shapes[i - 1] : &neutral, &entries[i]))
            return false;
    return fw_write_zip(ctx, entries, count, fw_format_info_of(options->format)->suffixes[0], out);
}

static bool write_list(fw_context *ctx, const fw_edit *edit, fw_write_options options, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    fw_listed_shape *list = FW_NEW(ctx, &scratch, fw_listed_shape, edit->shape_count);
    for (size_t s = 0; list && s < edit->shape_count; s++) {
        const fw_shape *shape = &edit->shapes[s];
        const fw_shape *own = edit->origins[s] == FW_NONE ? NULL : &edit->mesh->shapes[edit->origins[s]];
        bool is_own = own && own->deltas == shape->deltas && own->count == shape->count;
        list[s] = (fw_listed_shape){shape->name, edit->origins[s], is_own ? NULL : shape};
    }
    options.shape_count = 0;
    return list && fw_write_shape_list(ctx, edit->mesh, &options, list, edit->shape_count, out);
}

/* No reader takes a delta beyond the range of a coordinate, and a mesh that is stretched stretches its shapes too. */
static bool check_range(fw_context *ctx, const fw_shape *shapes, size_t count) {
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < shapes[s].count; i++)
            if (!fw_is_in_range(shapes[s].deltas[i]))
                return fw_fail(
                    ctx, FW_ERROR_UNSOLVABLE,
                    "shape \"%.80s\" would move vertex %u by more than 1e30; check the strength, the weights "
                    "and the units",
                    shapes[s].name, shapes[s].vertices[i]);
    return true;
}

/* Works out every shape that a mesh file is to hold. */
static bool settle_shapes(fw_op *op, const fw_output *output, fw_edit *edit) {
    const fw_mesh *mesh = edit->mesh;
    if (edit->positions && !edit->own_shapes && mesh->shape_count > 0) {
        edit->own_shapes = fw_reshape_rig(op->ctx, op->arena, mesh, edit->positions);
        if (!edit->own_shapes)
            return false;
    }
    if (!check_range(op->ctx, edit->own_shapes, edit->own_shapes ? mesh->shape_count : 0) ||
        !check_range(op->ctx, edit->shapes, edit->shape_count))
        return false;

    /* An animation's shapes get names that are free, and it goes by their order. */
    return edit->animation || edit->origins ||
           (fw_settle_existing(op, output->existing, edit) &&
            (fw_keeps_its_file(mesh, output->format.mesh) || fw_replace_in_place(op, edit)));
}

bool fw_write_edit(fw_op *op, const fw_edit *wanted, const fw_output *output, fw_buffer *out) {
    assert(output->format.info && output->format.container != FW_CONTAINER_POINT_CACHE);
    fw_edit edit = *wanted;
    if (edit.pose && !review_pose(op, &edit))
        return false;

    fw_op_stage(op, "encode");
    if (fw_format_info_of(output->format.mesh)->holds_shapes && !settle_shapes(op, output, &edit))
        return false;
    fw_write_options options = {
        .format = output->format.mesh,
        .positions = edit.positions,
        .own_shapes = edit.own_shapes,
        .shapes = edit.shapes,
        .shape_count = edit.shape_count,
        .animation = edit.animation,
        .fills_expressions = edit.fills_expressions,
        .normals = output->normals,
        .unit = output->units,
        .precision = (int)output->precision,
        .drops_compression = output->compression == FW_COMPRESSION_DROP,
        .is_sparse = output->sparse,
    };
    if (output->format.container == FW_CONTAINER_ZIP)
        return write_zip(op->ctx, edit.mesh, &options, out);
    return edit.origins ? write_list(op->ctx, &edit, options, out) : fw_write_mesh(op->ctx, edit.mesh, &options, out);
}
