/* MeshLab's .pp: <PickedPoints> with a <point x y z name active> for each landmark. */
#include <expat.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/lists/landmarks.h"

#define MAX_XML_BYTES (64 * FW_MIB)

enum {
    MAX_DEPTH = 16,
    PARSER_BYTES_PER_BYTE = 16 /* expat's tables, for a file of nothing but distinct names */
};

typedef struct reader {
    const fw_landmark_file *file;
    XML_Parser parser;
    size_t depth;
    bool has_failed;
} reader;

static fw_bytes attribute(const XML_Char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return fw_trim(fw_bytes_of(attributes[1]));
    return fw_bytes_of("");
}

static bool read_point(const reader *self, const XML_Char **attributes) {
    const fw_landmark_file *file = self->file;
    fw_bytes name = attribute(attributes, "name");
    bool is_placed = fw_find_word(FW_WORDS("0", "false"), attribute(attributes, "active")) < 0;
    fw_listed_landmark landmark = {.kind = is_placed ? FW_LANDMARK_POSITION : FW_LANDMARK_UNPLACED,
                                   .line = XML_GetCurrentLineNumber(self->parser)};
    for (size_t k = 0; is_placed && k < 3; k++) {
        const char *axis = FW_WORDS("x", "y", "z")[k];
        fw_bytes text = attribute(attributes, axis);
        if (!fw_parse_whole_double(text, &landmark.point.axis[k]) || !fw_is_in_range(landmark.point))
            return fw_fail(file->ctx, FW_ERROR_INVALID_FILE, "the point's %s is \"%.*s\", not a number from %g to %g",
                           axis, FW_EXCERPT(text), -FW_MAX_COORDINATE, FW_MAX_COORDINATE);
    }
    if (name.size > 0 && !(landmark.name = fw_copy_name(file->ctx, file->arena, name)))
        return false;
    return fw_add_landmark(file, &landmark);
}

static bool read_element(reader *self, const char *name, const XML_Char **attributes) {
    fw_context *ctx = self->file->ctx;
    if (self->depth++ == 0 && strcmp(name, "PickedPoints") != 0)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT, "the XML starts with <%.60s>, not MeshLab's <PickedPoints>", name);
    return fw_check_limit(ctx, self->depth, "nested levels of XML", MAX_DEPTH, NULL) &&
           (strcmp(name, "point") != 0 || read_point(self, attributes));
}

static void stop(reader *self) {
    fw_prefix_error(self->file->ctx, "line %zu", (size_t)XML_GetCurrentLineNumber(self->parser));
    self->has_failed = true;
    XML_StopParser(self->parser, XML_FALSE);
}

static void start_element(void *argument, const XML_Char *name, const XML_Char **attributes) {
    reader *self = argument;
    if (!self->has_failed && !read_element(self, name, attributes))
        stop(self);
}

static void end_element(void *argument, const XML_Char *name) {
    (void)name;
    ((reader *)argument)->depth--;
}

/* Without declarations there are no entities, to expand or to fetch. */
static void start_doctype(void *argument, const XML_Char *name, const XML_Char *system_id, const XML_Char *public_id,
                          int has_internal_subset) {
    reader *self = argument;
    (void)name;
    if (!system_id && !public_id && !has_internal_subset)
        return;
    fw_set_error(self->file->ctx, FW_ERROR_INVALID_FILE, "a DOCTYPE with entities or other declarations is not read");
    stop(self);
}

static void free_parser(void *parser) {
    XML_ParserFree(parser);
}

bool fw_read_picked_points(const fw_landmark_file *file, fw_bytes text) {
    fw_context *ctx = file->ctx;
    FW_SCOPED_ARENA(scratch);
    const char *as_sent = text.data;
    if (!fw_check_limit(ctx, text.size, "bytes of XML", MAX_XML_BYTES, NULL) || !fw_decode_text(ctx, &scratch, &text) ||
        !fw_arena_account(ctx, &scratch, PARSER_BYTES_PER_BYTE * text.size))
        return false;
    /* Converted text is UTF-8, whatever its declaration says. */
    reader self = {.file = file, .parser = XML_ParserCreate(text.data == as_sent ? NULL : "UTF-8")};
    if (!self.parser) {
        fw_set_memory_error(ctx, text.size);
        return false;
    }
    if (!fw_arena_defer(ctx, &scratch, free_parser, self.parser))
        return false;
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(self.parser, start_doctype);
    if (XML_Parse(self.parser, text.data, (int)text.size, XML_TRUE) == XML_STATUS_OK || self.has_failed)
        return !self.has_failed;
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "line %zu: the XML is malformed: %s",
                   (size_t)XML_GetCurrentLineNumber(self.parser), XML_ErrorString(XML_GetErrorCode(self.parser)));
}
