#include "ops/shapes.h"

#include "base/text.h"
#include "mesh/shape_names.h"
#include "ops/checks.h"
#include "ops/mirror.h"
#include "ops/shape_set.h"

/* As shares of the mesh's diagonal: a motion that our own text formats cannot tell from none, and one that a whole
 * object stays within if it was only saved with six decimals, as Blender does. */
#define VERTEX_ROUNDING 1e-7
#define OBJECT_ROUNDING 5e-6

const fw_field FW_SHAPES_FIELDS[] = {
    {FW_FIELD(fw_shapes_request, mesh, MESH), .is_required = true, .example = "head.obj",
     .help = "The mesh whose shapes are edited. The fields from `add` to `rename` apply in their order here."},
    {FW_FIELD(fw_shapes_request, add, SHAPES), .example = "smile.obj",
     .help = "Meshes in the topology of `mesh`, each of which becomes a shape that is named after its file."},
    {FW_FIELD(fw_shapes_request, keep, NAMES), .high = FW_MAX_SHAPES, .example = "'*i*' --add blink.obj",
     .help = "The only shapes to keep, in their new order, as names or patterns with `*`."},
    {FW_FIELD(fw_shapes_request, drop, NAMES), .high = FW_MAX_SHAPES, .example = "blink --add blink.obj",
     .help = "Shapes to remove, as names or patterns."},
    {FW_FIELD(fw_shapes_request, mirror, PAIRS), .high = FW_MAX_SHAPES, .example = "other_blink=blink --add blink.obj",
     .help = "Each new name, paired with the shape that it is to mirror about the face's plane of symmetry. A `*` "
             "stands for the same text in both, as in `*Right=*Left`."},
    {FW_FIELD(fw_shapes_request, split, NAMES), .high = FW_MAX_SHAPES, .example = "blink --add blink.obj",
     .help = "Each of these becomes `NAMELeft` and `NAMERight`, which add up to it. Sides are the character's own."},
    {FW_FIELD(fw_shapes_request, rename, PAIRS), .high = FW_MAX_SHAPES, .example = "arkit",
     .help = "Each old name, paired with its new one; a `*` stands for the same text in both. Or `arkit`, for Apple's "
             "spelling of the shapes that have one."},
    {FW_FIELD(fw_shapes_request, landmarks, LANDMARKS),
     .example = "'[{\"name\": \"nose_tip\", \"position\": [0, -3, 12]}]'",
     .help = "For `mirror` and `split`: places with standard names, for a face that is not found without them. With no "
             "face, the plane is the middle of the mesh in x, and left is +x."},
    {FW_GROUP(fw_shapes_request, output, FW_SHAPES_OUTPUT_FIELDS)},
    {0},
};

/* The pieces end to end, in the operation's arena. */
static const char *make_name(fw_op *op, fw_bytes start, fw_bytes middle, const char *end) {
    FW_SCOPED_BUFFER(name, op->ctx);
    fw_buffer_append(&name, start.data, start.size);
    fw_buffer_append(&name, middle.data, middle.size);
    fw_buffer_puts(&name, end);
    if (!fw_buffer_check(op->ctx, &name))
        return NULL;
    if (name.size > 0 && name.size <= FW_MAX_SHAPE_NAME)
        return fw_copy_name(op->ctx, op->arena, fw_buffer_bytes(&name));
    fw_set_error(op->ctx, FW_ERROR_INVALID_FIELD, "a shape's name must have 1 to %d bytes, unlike \"%.*s\"",
                 FW_MAX_SHAPE_NAME, FW_EXCERPT(fw_buffer_bytes(&name)));
    return NULL;
}

static const char *add_ending(fw_op *op, const char *name, const char *ending) {
    return make_name(op, fw_bytes_of(name), fw_bytes_of(""), ending);
}

/* The name `to`, whose star stands for what that of the pattern `from` does in `name`. */
static const char *derive_name(fw_op *op, const char *name, const char *from, const char *to) {
    const char *from_star = strchr(from, '*');
    const char *to_star = strchr(to, '*');
    if (!from_star || !to_star || strchr(from_star + 1, '*') || !fw_fits_pattern(name, from))
        return add_ending(op, to, "");
    fw_bytes stem = {name + (from_star - from), strlen(name) + 1 - strlen(from)};
    return make_name(op, fw_bytes_between(to, to_star), stem, to_star + 1);
}

static bool choose(const fw_shape_set *set, fw_arena *arena, const char *field, const fw_names *names,
                   fw_shape_choice *choice) {
    return fw_choose_shapes(set->op->ctx, arena, field, names, set->shapes, set->count, choice);
}

/* The shapes that one side of a pair stands for, under the names that the other side gives them. */
static bool choose_paired(const fw_shape_set *set, const char *field, const char *from, const char *to,
                          const char **names) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = set->op->ctx;
    fw_shape_choice choice;
    if (!from || !to)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s, not \"%.80s\"",
                       strcmp(field, "mirror") == 0 ? "mirror must be {\"new\": \"old\"} or new=old"
                                                    : "rename must be {\"old\": \"new\"}, old=new or arkit",
                       from ? from : to);
    if (!choose(set, &scratch, field, &(fw_names){1, &from}, &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        if (!(names[choice.indices[i]] = derive_name(set->op, set->shapes[choice.indices[i]].name, from, to)))
            return false;
    return true;
}

static void clear_if_short(const fw_mesh *mesh, const fw_group *object, double length, fw_vec3 *deltas) {
    size_t first = mesh->face_starts[object->first_face];
    size_t end = mesh->face_starts[object->first_face + object->face_count];
    for (size_t c = first; c < end; c++)
        if (fw_length(deltas[mesh->corners[c]]) > length)
            return;
    for (size_t c = first; c < end; c++)
        deltas[mesh->corners[c]] = (fw_vec3){0};
}

/* A pose that has been through a text file is off by its rounding everywhere, and trousers would get a smile. */
static void clear_rounding(const fw_mesh *mesh, fw_vec3 *deltas) {
    double size = fw_box_diagonal(mesh->bounds);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        deltas[v] = fw_length(deltas[v]) > VERTEX_ROUNDING * size ? deltas[v] : (fw_vec3){0};
    for (size_t g = 0; g < mesh->group_count; g++)
        if (mesh->groups[g].kind == FW_GROUP_OBJECT)
            clear_if_short(mesh, &mesh->groups[g], OBJECT_ROUNDING * size, deltas);
}

static bool add_shapes(fw_shape_set *set, const fw_shapes_request *request) {
    FW_SCOPED_ARENA(scratch);
    fw_op *op = set->op;
    size_t count = set->mesh->vertex_count;
    fw_vec3 *deltas = FW_NEW_UNSET(op->ctx, &scratch, fw_vec3, count);
    if (!deltas || !fw_check_expressions(op->ctx, &request->add, request->mesh))
        return false;
    for (size_t i = 0; i < request->add.count; i++) {
        const char *name = add_ending(op, request->add.items[i].name, "");
        fw_shape shape;
        fw_expression_deltas(&request->add.items[i], set->mesh, deltas);
        clear_rounding(set->mesh, deltas);
        if (!name || !fw_shape_from_deltas(op->ctx, op->arena, name, deltas, count, &shape) ||
            !fw_shape_set_put(set, &shape, FW_NONE, set->count))
            return false;
    }
    return true;
}

static bool keep_shapes(fw_shape_set *set, const fw_names *names) {
    FW_SCOPED_ARENA(scratch);
    fw_shape_choice choice;
    return !names->items || (choose(set, &scratch, "keep", names, &choice) && fw_shape_set_keep(set, &choice));
}

static bool drop_shapes(fw_shape_set *set, const fw_names *names) {
    FW_SCOPED_ARENA(scratch);
    fw_shape_choice choice;
    bool *is_dropped = FW_NEW(set->op->ctx, &scratch, bool, set->count);
    if (!is_dropped || !choose(set, &scratch, "drop", names, &choice))
        return false;
    while (choice.count > 0)
        is_dropped[choice.indices[--choice.count]] = true;
    for (uint32_t s = 0; s < set->count; s++)
        if (!is_dropped[s])
            choice.indices[choice.count++] = s;
    return fw_shape_set_keep(set, &choice);
}

/* Every image is of a shape as it was, so two shapes can take each other's. */
static bool mirror_shapes(fw_shape_set *set, fw_mirror *mirror, const fw_name_pairs *pairs) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = set->op->ctx;
    fw_shape *images = FW_NEW(ctx, &scratch, fw_shape, FW_MAX_SHAPES);
    const char **names = FW_NEW(ctx, &scratch, const char *, set->count);
    if (!images || !names)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (!choose_paired(set, "mirror", pairs->items[i].value, pairs->items[i].key, names))
            return false;
        for (size_t s = 0; s < set->count; names[s++] = NULL) {
            if (!names[s])
                continue;
            if (!fw_check_limit(ctx, count + 1, "new shapes", FW_MAX_SHAPES, NULL))
                return false;
            for (size_t k = 0; k < count; k++)
                if (strcmp(images[k].name, names[s]) == 0)
                    return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "mirror would make \"%.80s\" twice", names[s]);
            images[count] = set->shapes[s];
            images[count++].name = names[s];
        }
    }

    bool ok = count == 0 || fw_mirror_shapes(mirror, images, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = fw_shape_set_put(set, &images[i], FW_NONE, set->count);
    return ok;
}

/* Both halves take the place of the whole, and go on being driven as it was. */
static bool split_shape(fw_shape_set *set, const fw_face_frame *frame, const fw_shape *whole) {
    fw_op *op = set->op;
    size_t place = fw_shape_set_find(set, whole->name);
    uint32_t origin = set->origins[place];
    fw_shape_set_remove(set, place);

    /* The right goes in first, and the left before it. */
    for (size_t side = FW_RIGHT; side <= FW_LEFT; side++) {
        fw_shape half;
        if (!fw_half_of_shape(op->ctx, op->arena, set->mesh, frame, whole, side, &half) ||
            !(half.name = add_ending(op, whole->name, side == FW_LEFT ? "Left" : "Right")) ||
            !fw_shape_set_put(set, &half, origin, place))
            return false;
    }
    return true;
}

static bool split_shapes(fw_shape_set *set, fw_mirror *mirror, const fw_names *names) {
    FW_SCOPED_ARENA(scratch);
    fw_shape_choice choice;
    fw_shape *wholes = FW_NEW(set->op->ctx, &scratch, fw_shape, set->count);
    if (!wholes || !choose(set, &scratch, "split", names, &choice) || (choice.count > 0 && !fw_mirror_frame(mirror)))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        wholes[i] = set->shapes[choice.indices[i]];
    for (size_t i = 0; i < choice.count; i++)
        if (!split_shape(set, &mirror->frame, &wholes[i]))
            return false;
    return true;
}

/* Shapes that make up one of Apple's together, as the halves of cheekPuff do, stay, and their sum is added. */
static bool add_sum(fw_shape_set *set, const uint32_t *matches, size_t count, uint32_t standard) {
    FW_SCOPED_ARENA(scratch);
    fw_op *op = set->op;
    fw_vec3 *deltas = FW_NEW(op->ctx, &scratch, fw_vec3, set->mesh->vertex_count);
    for (size_t s = 0; deltas && s < count; s++)
        if (matches[s] == standard)
            fw_shape_add_to(&set->shapes[s], deltas);
    fw_shape sum;
    return deltas &&
           fw_shape_from_deltas(op->ctx, op->arena, FW_STANDARD_SHAPE_NAMES[standard], deltas, set->mesh->vertex_count,
                                &sum) &&
           fw_shape_set_put(set, &sum, FW_NONE, set->count);
}

static bool spell_as_apple(fw_shape_set *set) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = set->op->ctx;
    size_t count = set->count;
    const char **names = FW_NEW(ctx, &scratch, const char *, count);
    for (size_t s = 0; names && s < count; s++)
        names[s] = set->shapes[s].name;
    const uint32_t *matches =
        names ? fw_match_shape_names(ctx, &scratch, names, count, FW_STANDARD_SHAPE_NAMES, FW_ARKIT_SHAPE_COUNT) : NULL;
    const char **missing = FW_NEW(ctx, set->op->arena, const char *, FW_ARKIT_SHAPE_COUNT);
    if (!matches || !missing)
        return false;

    size_t missing_count = 0;
    for (uint32_t standard = 0; standard < FW_ARKIT_SHAPE_COUNT; standard++) {
        size_t match_count = 0;
        size_t last = 0;
        for (size_t s = 0; s < count; s++) {
            match_count += matches[s] == standard;
            last = matches[s] == standard ? s : last;
        }
        if (match_count == 0)
            missing[missing_count++] = FW_STANDARD_SHAPE_NAMES[standard];
        else if (match_count == 1 && fw_standard_shape_of(names[last]).half == FW_WHOLE_SHAPE)
            set->shapes[last].name = FW_STANDARD_SHAPE_NAMES[standard];
        else if (!add_sum(set, matches, count, standard))
            return false;
    }
    fw_note_names(&set->op->findings, "missing_shapes", missing, missing_count);
    return true;
}

static bool asks_for_arkit(const fw_name_pair *pair) {
    return !pair->value && fw_equals_ignoring_case(fw_bytes_of(pair->key), "arkit");
}

/* All pairs go by the old names, so two shapes can swap theirs. Apple's spelling comes after them. */
static bool rename_shapes(fw_shape_set *set, const fw_name_pairs *pairs, bool *is_for_arkit) {
    FW_SCOPED_ARENA(scratch);
    const char **names = FW_NEW(set->op->ctx, &scratch, const char *, set->count);
    if (!names)
        return false;
    for (size_t i = 0; i < pairs->count; i++) {
        const fw_name_pair *pair = &pairs->items[i];
        *is_for_arkit |= asks_for_arkit(pair);
        if (!asks_for_arkit(pair) && !choose_paired(set, "rename", pair->key, pair->value, names))
            return false;
    }
    for (size_t s = 0; s < set->count; s++)
        set->shapes[s].name = names[s] ? names[s] : set->shapes[s].name;
    return !*is_for_arkit || spell_as_apple(set);
}

bool fw_op_shapes(fw_op *op, const fw_shapes_request *request, fw_edit *edit) {
    fw_op_stage(op, "shapes");
    fw_mirror mirror = {.op = op, .input = request->mesh, .landmarks = &request->landmarks};
    fw_shape_set set;
    bool is_for_arkit = false;
    if (!fw_shape_set_start(op, request->mesh->mesh, request->output.existing, &set) || !add_shapes(&set, request) ||
        !keep_shapes(&set, &request->keep) || !drop_shapes(&set, &request->drop) ||
        !mirror_shapes(&set, &mirror, &request->mirror) || !split_shapes(&set, &mirror, &request->split) ||
        !rename_shapes(&set, &request->rename, &is_for_arkit) || !fw_shape_set_finish(&set, edit))
        return false;
    edit->fills_expressions = is_for_arkit;
    return true;
}
