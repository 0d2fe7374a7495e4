#include "ops/output.h"

#include <assert.h>

#include "base/text.h"
#include "formats/zip.h"
#include "mesh/damage.h"

/* As many digits as tell any two doubles apart. */
#define MAX_PRECISION 17

const fw_field FW_PRECISION_FIELDS[] = {
    {FW_FIELD(fw_output, precision, INTEGER), .low = 1, .high = MAX_PRECISION, .schema = "Precision", .example = "6",
     .help =
         "Significant digits in text formats. By default, coordinates resolve 1e-7 of the bounding box's diagonal."},
    {0},
};

static const fw_field GEOMETRY_FIELDS[] = {
    {FW_FIELD(fw_output, normals, CHOICE), .choices = FW_NORMALS_NAMES, .initial = "update", .schema = "Normals",
     .example = "drop",
     .help = "Whether the mesh's normals turn with the surface, stay as they are, or are removed. A new glTF gets "
             "smooth ones where the mesh has none, unless this is `drop`."},
    {FW_FIELD(fw_output, units, CHOICE), .choices = FW_UNIT_NAMES, .initial = "m", .schema = "Units", .example = "cm",
     .help = "The unit of meshes whose format states none: OBJ, PLY, STL and JSON. A glTF or FBX made from one is then "
             "true "
             "to size, and meshes in different units are brought to that of `mesh`. Points and lengths stay in that "
             "unit, and `source_landmarks` in that of `source`."},
    {0},
};

const fw_field FW_MESH_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_MESH, .schema = "Format", .example = "glb",
     .help = "The result's format. By default it is that of the mesh, or `glb` if that cannot hold a new shape. `vrm` "
             "needs a mesh that is a VRM."},
    {FW_ROWS(FW_PRECISION_FIELDS)},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {0},
};

const fw_field FW_MOTION_OUTPUT_FIELDS[] = {
    {FW_ROWS(FW_MESH_OUTPUT_FIELDS)},
    {FW_FIELD(fw_output, as_shape, TEXT), .low = 1, .high = FW_MAX_SHAPE_NAME, .schema = "AsShape", .example = "smile",
     .help = "Leaves the vertices in place and adds the motion as a morph target of this name. The format must hold "
             "shapes."},
    {0},
};

const fw_field FW_SHAPES_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_SHAPES, .schema = "ShapesFormat", .example = "zip",
     .help = "The result's format. By default it is that of the mesh if that holds shapes, and else `glb`. `zip` gives "
             "one OBJ for each new shape."},
    {FW_ROWS(FW_PRECISION_FIELDS)},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {0},
};

const fw_field FW_ANIMATION_OUTPUT_FIELDS[] = {
    {FW_FIELD(fw_output, format, FORMAT), .formats = FW_RESULT_ANIMATION, .initial = "pc2", .schema = "AnimationFormat",
     .example = "mdd", .help = "A point cache, or the mesh with new morph targets and their animation."},
    {FW_ROWS(GEOMETRY_FIELDS)},
    {0},
};

bool fw_check_output(fw_context *ctx, const fw_output *output) {
    if (!output->as_shape || !output->format.info || output->format.info->holds_shapes)
        return true;
    char list[96] = "";
    for (fw_format format = 0; format < FW_FORMAT_COUNT; format++)
        if (fw_format_info_of(format)->holds_shapes)
            fw_list_append(list, sizeof list, fw_format_info_of(format)->name);
    return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "as_shape needs a format that holds shapes (%s), not %s", list,
                   output->format.info->name);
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
    fw_vec3 *positions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->vertex_count);
    if (!positions)
        return false;
    memcpy(positions, options.positions ? options.positions : mesh->positions, mesh->vertex_count * sizeof *positions);
    fw_shape_add_to(shape, positions);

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
    fw_zip_entry *entries = FW_NEW(ctx, &scratch, fw_zip_entry, options->shape_count);
    if (!entries)
        return false;
    for (size_t i = 0; i < options->shape_count; i++)
        if (!write_posed(ctx, &scratch, mesh, *options, &options->shapes[i], &entries[i]))
            return false;
    return fw_write_zip(ctx, entries, options->shape_count, fw_format_info_of(options->format)->suffixes[0], out);
}

bool fw_write_edit(fw_op *op, const fw_edit *edit, const fw_output *output, fw_buffer *out) {
    assert(output->format.info && output->format.container != FW_CONTAINER_POINT_CACHE);
    if (edit->pose && !review_pose(op, edit))
        return false;

    fw_op_stage(op, "encode");
    fw_write_options options = {
        .format = output->format.mesh,
        .positions = edit->positions,
        .own_shapes = edit->own_shapes,
        .shapes = edit->shapes,
        .shape_count = edit->shape_count,
        .animation = edit->animation,
        .normals = output->normals,
        .unit = output->units,
        .precision = (int)output->precision,
    };
    if (output->format.container == FW_CONTAINER_ZIP)
        return write_zip(op->ctx, edit->mesh, &options, out);
    return fw_write_mesh(op->ctx, edit->mesh, &options, out);
}
