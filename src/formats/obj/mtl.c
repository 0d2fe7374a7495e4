#include "formats/obj/mtl.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "formats/json/reader.h"

enum {
    MAX_LIBRARIES = 1000,
    MAX_MATERIALS = 100000,
    MAX_PATH_SIZE = 1024
};

/* Statements that decide a material's look together, in any order. NAN for one that it does not have. */
typedef struct finish {
    double dissolve, transparency, shininess, roughness, specular[3];
} finish;

typedef struct reader {
    fw_context *ctx;
    fw_arena *arena;
    const fw_companions *companions;
    fw_buffer *materials;
    fw_bytes library; /* the name of the one being read */
    size_t library_count;
    fw_material material; /* being read, if it has a name */
    finish finish;
} reader;

/* Takes up to `most` numbers off the front. */
static size_t take_numbers(fw_bytes *rest, double *numbers, size_t most) {
    for (size_t count = 0; count < most; count++) {
        fw_bytes after = *rest;
        double number = 0;
        if (!fw_parse_whole_double(fw_next_word(&after), &number) || !(fabs(number) <= FW_MAX_COORDINATE))
            return count;
        numbers[count] = number;
        *rest = after;
    }
    return most;
}

/* One number stands for all of them, as a grey does for a colour. */
static void read_values(const reader *self, fw_bytes keyword, fw_bytes rest, double *values, size_t count) {
    double numbers[3];
    size_t given = take_numbers(&rest, numbers, count);
    if (given != 1 && given != count) {
        fw_warn(self->ctx, "dropped_data", "%.*s of the material \"%.60s\" is left out: it needs %s",
                FW_EXCERPT(keyword), self->material.name,
                count == 1 ? "a number with a decimal point" : "three numbers with decimal points");
        return;
    }
    for (size_t k = 0; k < count; k++)
        values[k] = numbers[given == 1 ? 0 : k];
}

/* Takes options such as "-s 2 2 1" off the front. What remains is the file's name, which may have spaces. */
static void take_map_options(fw_bytes *rest, fw_texture_map *map) {
    for (;;) {
        fw_bytes after = *rest;
        fw_bytes option = fw_next_word(&after);
        double numbers[3];
        if (fw_find_word(FW_WORDS("-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"), option) >=
            0) {
            bool is_on = fw_equals_ignoring_case(fw_next_word(&after), "on");
            map->is_clamped |= is_on && fw_equals_ignoring_case(option, "-clamp");
        } else if (fw_find_word(FW_WORDS("-s", "-o", "-t", "-mm", "-bm", "-boost", "-texres"), option) >= 0) {
            size_t count = take_numbers(&after, numbers, 3);
            if (fw_equals_ignoring_case(option, "-s"))
                memcpy(map->scale, numbers, fw_min_size(count, 2) * sizeof *numbers);
            if (fw_equals_ignoring_case(option, "-o"))
                memcpy(map->offset, numbers, fw_min_size(count, 2) * sizeof *numbers);
            if (fw_equals_ignoring_case(option, "-bm") && count > 0)
                map->strength = numbers[0];
        } else {
            return;
        }
        *rest = after;
    }
}

static fw_bytes unquote(fw_bytes name) {
    bool is_quoted = name.size >= 2 && name.data[0] == '"' && name.data[name.size - 1] == '"';
    return is_quoted ? (fw_bytes){name.data + 1, name.size - 2} : name;
}

/* `name` is relative to the file `origin`. Either may have Windows's backslashes. */
static bool find_file(const reader *self, fw_bytes origin, fw_bytes name, fw_bytes *content) {
    while (origin.size > 0 && origin.data[origin.size - 1] != '/' && origin.data[origin.size - 1] != '\\')
        origin.size--;
    char path[MAX_PATH_SIZE];
    if (!self->companions || name.size == 0 || origin.size + name.size >= sizeof path)
        return false;
    snprintf(path, sizeof path, "%.*s%.*s", (int)origin.size, origin.data, (int)name.size, name.data);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return self->companions->find(self->companions->self, fw_bytes_of(path), content);
}

static fw_map_kind kind_of_map(fw_bytes keyword, const char *file) {
    int kind = fw_find_word(FW_WORDS("map_Kd", "map_Ke", "norm", "map_d"), keyword);
    if (kind >= 0)
        return (fw_map_kind)kind;

    /* Exporters write both heights and normals as a bump map, and only the file's name tells which. */
    bool is_bump = fw_find_word(FW_WORDS("bump", "map_bump"), keyword) >= 0;
    return is_bump && (strcasestr(file, "norm") || strcasestr(file, "nrm")) ? FW_MAP_NORMAL : FW_MAP_OTHER;
}

static bool is_map(fw_bytes keyword) {
    return (keyword.size > 4 && strncasecmp(keyword.data, "map_", 4) == 0 &&
            !fw_equals_ignoring_case(keyword, "map_aat")) ||
           fw_find_word(FW_WORDS("norm", "bump", "disp", "decal", "refl"), keyword) >= 0;
}

static bool read_map(reader *self, fw_bytes keyword, fw_bytes rest) {
    fw_texture_map map = {.scale = {1, 1}, .strength = 1};
    take_map_options(&rest, &map);
    fw_bytes name = unquote(fw_trim(rest));
    if (name.size == 0)
        return true;
    map.name = fw_copy_name(self->ctx, self->arena, name);
    if (!map.name)
        return false;
    find_file(self, self->library, name, &map.image);
    self->material.maps[kind_of_map(keyword, map.name)] = map;
    return fw_check_running(self->ctx);
}

static bool end_material(reader *self) {
    fw_material *material = &self->material;
    const finish *given = &self->finish;
    if (!material->name)
        return true;

    /* Tr is 1 - d, but some exporters write "Tr 1" for what is opaque. */
    if (!isnan(given->dissolve))
        material->opacity = given->dissolve;
    else if (given->transparency < 1)
        material->opacity = 1 - given->transparency;

    /* Ns runs up to 1000, and means nothing without a highlight. */
    if (!isnan(given->roughness))
        material->roughness = given->roughness;
    else if (given->specular[0] + given->specular[1] + given->specular[2] <= 0)
        material->roughness = 1;
    else if (given->shininess >= 0)
        material->roughness = 1 - sqrt(given->shininess / 1000);

    fw_buffer_append(self->materials, material, sizeof *material);
    material->name = NULL;
    return fw_check_limit(self->ctx, self->materials->size / sizeof *material, "materials", MAX_MATERIALS, NULL);
}

static bool start_material(reader *self, fw_bytes name) {
    self->material = FW_PLAIN_MATERIAL;
    self->finish = (finish){NAN, NAN, NAN, NAN, {NAN, NAN, NAN}};
    self->material.name = fw_copy_name(self->ctx, self->arena, name);
    return self->material.name;
}

static bool read_statement(reader *self, fw_bytes line) {
    fw_bytes rest = line;
    fw_bytes keyword = fw_next_word(&rest);
    if (fw_equals_ignoring_case(keyword, "newmtl"))
        return end_material(self) && start_material(self, fw_trim(rest));
    if (!self->material.name)
        return true;
    if (is_map(keyword))
        return read_map(self, keyword, rest);

    const struct {
        const char *keyword;
        double *values;
        size_t count;
    } numeric[] = {
        {"Kd", self->material.color, 3},       {"Ke", self->material.emission, 3}, {"Ks", self->finish.specular, 3},
        {"Tr", &self->finish.transparency, 1}, {"d", &self->finish.dissolve, 1},   {"Ns", &self->finish.shininess, 1},
        {"Pm", &self->material.metalness, 1},  {"Pr", &self->finish.roughness, 1},
    };
    for (size_t i = 0; i < FW_LENGTH(numeric); i++)
        if (fw_equals_ignoring_case(keyword, numeric[i].keyword))
            read_values(self, keyword, rest, numeric[i].values, numeric[i].count);
    return true;
}

/* Sets *is_found if the library was sent. */
static bool read_library(reader *self, fw_bytes name, bool *is_found) {
    fw_bytes text;
    if (!fw_check_running(self->ctx))
        return false;
    if (!find_file(self, fw_bytes_of(""), name, &text))
        return true;
    *is_found = true;
    self->library = name;
    if (!fw_check_limit(self->ctx, ++self->library_count, "material libraries", MAX_LIBRARIES, NULL))
        return false;
    if (!fw_decode_text(self->ctx, self->arena, &text))
        return fw_fail_within(self->ctx, "its MTL");
    for (text = fw_skip_byte_order_mark(text); text.size > 0;) {
        fw_bytes line = fw_next_line(&text);
        const char *comment = memmem(line.data, line.size, " #", 2);
        if (!read_statement(self, fw_trim(comment ? fw_bytes_between(line.data, comment) : line)))
            return false;
    }
    return end_material(self);
}

const fw_materials *fw_mtl_read(fw_context *ctx, fw_arena *arena, const fw_bytes *libraries, size_t count,
                                const fw_companions *companions) {
    FW_SCOPED_BUFFER(items, ctx);
    reader self = {.ctx = ctx, .arena = arena, .companions = companions, .materials = &items};
    fw_materials *materials = FW_NEW(ctx, arena, fw_materials, 1);
    if (!materials)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        /* A statement lists several libraries, but exporters also write one name with spaces. */
        bool is_found = false;
        if (!read_library(&self, unquote(libraries[i]), &is_found))
            return NULL;
        fw_bytes rest = is_found ? fw_bytes_of("") : libraries[i];
        for (fw_bytes word = fw_next_word(&rest); word.size > 0; word = fw_next_word(&rest))
            if (word.size < libraries[i].size && !read_library(&self, word, &is_found))
                return NULL;
        if (is_found || materials->missing_library)
            continue;
        materials->missing_library = fw_copy_name(ctx, arena, libraries[i]);
        if (!materials->missing_library)
            return NULL;
    }
    materials->count = items.size / sizeof(fw_material);
    materials->items = fw_buffer_keep(ctx, &items, arena);
    return materials->items ? materials : NULL;
}
