#include "cli/material_files.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/linked_files.h"
#include "formats/mesh_file.h"
#include "formats/obj/mtl.h"
#include "formats/obj/obj.h"

typedef struct finder {
    fw_inputs *inputs;
    const char *mesh_path;
    bool has_failed;
} finder;

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The file in the folder of `path` that has its name in any letter case, as on Windows; else `path`. */
static const char *in_any_case(fw_inputs *inputs, const char *path) {
    const char *folder = path && !is_file(path) ? fw_path_beside(inputs, path, ".") : NULL;
    DIR *listing = folder ? opendir(folder) : NULL;
    if (!listing)
        return path;
    const struct dirent *entry = readdir(listing);
    while (entry && !fw_equals_ignoring_case(fw_bytes_of(entry->d_name), basename(path)))
        entry = readdir(listing);
    path = entry ? fw_path_beside(inputs, path, entry->d_name) : path;
    closedir(listing);
    return path;
}

static bool add_file(const finder *self, const char *name) {
    fw_inputs *inputs = self->inputs;
    const char *path = in_any_case(inputs, fw_path_beside(inputs, self->mesh_path, name));

    /* Exporters write paths of the artist's machine, and the file has since been put beside the mesh. */
    if (path && !is_file(path))
        path = in_any_case(inputs, fw_path_beside(inputs, self->mesh_path, basename(name)));
    return path && (!is_file(path) || fw_inputs_add_side_file(inputs, self->mesh_path, name, path));
}

static bool find_on_disk(void *argument, fw_bytes wanted, fw_bytes *content) {
    finder *self = argument;
    fw_inputs *inputs = self->inputs;
    const char *name = self->has_failed ? NULL : fw_arena_copy(inputs->ctx, inputs->arena, wanted);

    /* A part with a field's name would give that field. */
    if (name && (fw_find_field(inputs->fields, name) || strcmp(name, FW_REQUEST_PART) == 0))
        return false;
    self->has_failed = !name || !add_file(self, name);
    size_t index = self->has_failed ? inputs->count : fw_inputs_find(inputs, name);
    if (index < inputs->count)
        *content = inputs->parts[index].content;
    return index < inputs->count;
}

/* A field's text in the request's object, or NULL. */
static const char *text_in_request(fw_inputs *inputs, fw_arena *arena, const char *field) {
    size_t request = fw_inputs_find(inputs, FW_REQUEST_PART);
    const cJSON *object =
        request < inputs->count ? fw_inputs_peek_at_json(inputs, arena, inputs->parts[request].content) : NULL;
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, field));
}

/* The format that the result will have, or NULL if that is the mesh's own or is none of a mesh. */
static const fw_format_info *wanted_format(fw_inputs *inputs, fw_arena *scratch) {
    const fw_field *field = fw_find_field(inputs->fields, "format");
    if (!field || field->kind != FW_FIELD_FORMAT)
        return NULL;
    size_t flag = fw_inputs_find(inputs, "format");
    const char *typed = flag < inputs->count ? NULL : text_in_request(inputs, scratch, "format");
    typed = typed ? typed : field->initial;
    if (flag == inputs->count && !typed)
        return NULL;
    int choice = fw_find_word(fw_field_choices(field).words,
                              flag < inputs->count ? inputs->parts[flag].content : fw_bytes_of(typed));
    return choice >= 0 ? fw_formats_for(field->formats).items[choice].info : NULL;
}

/* Only new shapes turn an OBJ into a GLB unasked. */
static bool adds_shapes(fw_inputs *inputs) {
    const fw_field *field = fw_find_field(inputs->fields, "format");
    return field && field->kind == FW_FIELD_FORMAT &&
           (field->formats != FW_RESULT_MESH || fw_inputs_give_field(inputs, "as_shape"));
}

/* Reading it asks for those that are not embedded. If that fails, the service will say why. */
static bool add_fbx_textures(finder *self, fw_bytes file) {
    FW_SCOPED_ARENA(scratch);
    fw_context quiet;
    fw_context_init(&quiet);
    quiet.limits = self->inputs->ctx->limits;
    fw_read_mesh_with(&quiet, &scratch, file, &(fw_companions){find_on_disk, self});
    return !self->has_failed;
}

bool fw_inputs_add_material_files(fw_inputs *inputs) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(libraries, inputs->ctx);
    const fw_format_info *wanted = wanted_format(inputs, &scratch);
    if (wanted ? !wanted->holds_rig : !adds_shapes(inputs))
        return true;

    /* The mesh is a flag's, or the file that the request cites. */
    size_t mesh = fw_inputs_find(inputs, "mesh");
    const char *cited = mesh < inputs->count ? NULL : text_in_request(inputs, &scratch, "mesh");
    if (cited && cited[0] == '@')
        mesh = fw_inputs_find(inputs, cited + 1);
    if (mesh == inputs->count || !inputs->paths[mesh])
        return true;
    finder self = {inputs, inputs->paths[mesh], false};
    fw_format format = fw_detect_format(inputs->parts[mesh].content);
    if (format == FW_FORMAT_FBX && wanted && wanted != fw_format_info_of(FW_FORMAT_FBX))
        return add_fbx_textures(&self, inputs->parts[mesh].content);
    if (format != FW_FORMAT_OBJ)
        return true;

    /* Reading the libraries asks for just the files that the service will. */
    fw_obj_list_libraries(fw_inputs_as_utf8(&scratch, inputs->parts[mesh].content), &libraries);
    return fw_buffer_check(inputs->ctx, &libraries) &&
           fw_mtl_read(inputs->ctx, &scratch, (const fw_bytes *)libraries.data, libraries.size / sizeof(fw_bytes),
                       &(fw_companions){find_on_disk, &self}) &&
           !self.has_failed;
}
