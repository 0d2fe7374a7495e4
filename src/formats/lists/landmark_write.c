#include "formats/lists/landmark_write.h"

#include "base/text.h"
#include "formats/json/writer.h"
#include "formats/lists/landmarks.h"
#include "formats/mesh_file.h"

/* Slicer reads the version from this, and fetches nothing. */
#define SLICER_SCHEMA                                                                                                  \
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"                \
    "markups-schema-v1.0.0.json#"

const char *const FW_LANDMARK_FORMAT_NAMES[] = {"json", "csv", "meshlab", "slicer", "wrap", NULL};

const char *fw_landmark_media_type(fw_landmark_format format) {
    return format == FW_LANDMARKS_CSV       ? "text/csv"
           : format == FW_LANDMARKS_MESHLAB ? "application/xml"
                                            : "application/json";
}

static bool has_ending(fw_bytes name, const char *ending) {
    return name.size > strlen(ending) &&
           fw_equals_ignoring_case(fw_bytes_from(name, name.size - strlen(ending)), ending);
}

const char *fw_landmark_format_by_name(const char *file_name) {
    if (has_ending(fw_bytes_of(file_name), ".pp"))
        return FW_LANDMARK_FORMAT_NAMES[FW_LANDMARKS_MESHLAB];
    return has_ending(fw_bytes_of(file_name), ".mrk.json") ? FW_LANDMARK_FORMAT_NAMES[FW_LANDMARKS_SLICER] : NULL;
}

static void put_json(fw_buffer *out, const fw_mark *marks, size_t count) {
    fw_json_open(out, "landmarks", '[');
    for (const fw_mark *mark = marks; mark < marks + count; mark++) {
        fw_json_open(out, NULL, '{');
        if (mark->name)
            fw_json_put_string(out, "name", mark->name);
        if (mark->vertex != FW_NONE) {
            fw_json_put_count(out, "vertex", mark->vertex);
        } else if (mark->triangle != FW_NONE) {
            fw_json_put_count(out, "triangle", mark->triangle);
            fw_json_put_numbers(out, "barycentric", mark->barycentric, 3, FW_EXACT_STYLE);
        }
        fw_json_put_numbers(out, "position", mark->position.axis, 3, FW_EXACT_STYLE);
        if (mark->displacement)
            fw_json_put_numbers(out, "displacement", mark->displacement->axis, 3, FW_EXACT_STYLE);
        fw_buffer_putc(out, '}');
    }
    fw_buffer_putc(out, ']');
}

/* Quoted as RFC 4180 has it, unless it is one plain word. */
static void put_cell(fw_buffer *out, const char *text) {
    bool is_plain = !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    fw_buffer_puts(out, is_plain ? "" : fw_looks_like_formula(text[0]) ? "\"'" : "\"");
    for (; *text; text++)
        fw_buffer_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    fw_buffer_puts(out, is_plain ? "" : "\"");
}

static void put_csv(fw_buffer *out, const fw_mark *marks, size_t count) {
    bool has_motion = false;
    for (size_t i = 0; i < count; i++)
        has_motion |= marks[i].displacement != NULL;

    fw_buffer_puts(out, has_motion ? "name,x,y,z,dx,dy,dz\n" : "name,x,y,z\n");
    for (const fw_mark *mark = marks; mark < marks + count; mark++) {
        put_cell(out, mark->name ? mark->name : "");
        fw_buffer_putc(out, ',');
        fw_buffer_put_doubles(out, mark->position.axis, 3, ',', FW_EXACT_STYLE);
        if (has_motion) {
            fw_vec3 motion = mark->displacement ? *mark->displacement : fw_vec(0, 0, 0);
            fw_buffer_putc(out, ',');
            fw_buffer_put_doubles(out, motion.axis, 3, ',', FW_EXACT_STYLE);
        }
        fw_buffer_putc(out, '\n');
    }
}

static void put_picked_points(fw_buffer *out, const fw_mark *marks, size_t count) {
    fw_buffer_puts(out, "<!DOCTYPE PickedPoints>\n<PickedPoints>\n");
    for (const fw_mark *mark = marks; mark < marks + count; mark++) {
        fw_buffer_puts(out, " <point");
        for (size_t k = 0; k < 3; k++) {
            fw_buffer_printf(out, " %c=\"", "xyz"[k]);
            fw_buffer_put_doubles(out, &mark->position.axis[k], 1, ' ', FW_EXACT_STYLE);
            fw_buffer_putc(out, '"');
        }
        fw_buffer_puts(out, " active=\"1\" name=\"");
        for (const char *c = mark->name ? mark->name : ""; *c; c++) {
            if (strchr("<>&\"", *c) || fw_is_space(*c))
                fw_buffer_printf(out, "&#%d;", fw_is_space(*c) ? ' ' : *c);
            else
                fw_buffer_putc(out, *c);
        }
        fw_buffer_puts(out, "\"/>\n");
    }
    fw_buffer_puts(out, "</PickedPoints>\n");
}

/* The points stay in the mesh's own space, and the file says which one Slicer takes that for. */
static void put_markups(fw_buffer *out, const fw_mesh *mesh, const fw_mark *marks, size_t count) {
    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "@schema", SLICER_SCHEMA);
    fw_json_open(out, "markups", '[');
    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "type", "Fiducial");
    fw_json_put_string(out, "coordinateSystem", mesh->file && fw_is_marked_ras(mesh->file->bytes) ? "RAS" : "LPS");
    fw_json_open(out, "controlPoints", '[');
    for (const fw_mark *mark = marks; mark < marks + count; mark++) {
        fw_json_open(out, NULL, '{');
        fw_json_put_string(out, "label", mark->name ? mark->name : "");
        fw_json_put_numbers(out, "position", mark->position.axis, 3, FW_EXACT_STYLE);
        fw_json_put_string(out, "positionStatus", "defined");
        fw_buffer_putc(out, '}');
    }
    fw_buffer_puts(out, "]}]}\n");
}

/* Wrap has two forms, and neither has names: points on triangles, and points in space. */
static void put_wrap_points(fw_buffer *out, const fw_mark *marks, size_t count) {
    bool are_on_triangles = true;
    for (size_t i = 0; i < count; i++)
        are_on_triangles &= marks[i].triangle != FW_NONE;

    fw_json_open(out, NULL, '[');
    for (const fw_mark *mark = marks; mark < marks + count; mark++) {
        if (are_on_triangles) {
            const double triple[3] = {mark->triangle, mark->barycentric[0], mark->barycentric[1]};
            fw_json_put_numbers(out, NULL, triple, 3, FW_EXACT_STYLE);
            continue;
        }
        fw_json_open(out, NULL, '{');
        for (size_t k = 0; k < 3; k++)
            fw_json_put_number(out, FW_WORDS("x", "y", "z")[k], mark->position.axis[k]);
        fw_buffer_putc(out, '}');
    }
    fw_buffer_puts(out, "]\n");
}

void fw_put_landmarks(fw_buffer *out, fw_landmark_format format, const fw_mesh *mesh, const fw_mark *marks,
                      size_t count) {
    switch (format) {
    case FW_LANDMARKS_JSON:
        put_json(out, marks, count);
        break;
    case FW_LANDMARKS_CSV:
        put_csv(out, marks, count);
        break;
    case FW_LANDMARKS_MESHLAB:
        put_picked_points(out, marks, count);
        break;
    case FW_LANDMARKS_SLICER:
        put_markups(out, mesh, marks, count);
        break;
    case FW_LANDMARKS_WRAP:
        put_wrap_points(out, marks, count);
        break;
    }
}
