#include "ops/field.h"

#include <assert.h>

#include "base/text.h"

_Static_assert(FW_LENGTH((fw_format_list){0}.items) <= FW_MAX_CHOICES, "a format is a choice");

const fw_field *fw_find_field(const fw_field *rows, const char *name) {
    while (rows->name && strcmp(rows->name, name) != 0)
        rows++;
    return rows->name ? rows : NULL;
}

static void amend(fw_field *field, const fw_field *amendment) {
    assert(field);
    field->is_required &= !amendment->is_optional;
    field->initial = amendment->initial ? amendment->initial : field->initial;
    field->formats = amendment->formats ? amendment->formats : field->formats;
    field->schema = amendment->schema ? amendment->schema : field->schema;
    field->example = amendment->example ? amendment->example : field->example;
    field->help = amendment->help ? amendment->help : field->help;
}

/* NOLINTNEXTLINE(misc-no-recursion): groups nest only as deep as the request's structs do. */
static void append_rows(const fw_field *table, size_t offset, fw_field_list *list, size_t *count) {
    for (const fw_field *row = table; row->name; row++) {
        if (row->kind == FW_FIELD_GROUP) {
            append_rows(row->rows, offset + row->offset, list, count);
        } else if (row->kind == FW_FIELD_AMENDMENT) {
            amend((fw_field *)fw_find_field(list->rows, row->name), row);
        } else {
            assert(*count < FW_MAX_FIELDS);
            list->rows[*count] = *row;
            list->rows[(*count)++].offset += offset;
            list->rows[*count].name = NULL;
        }
    }
}

void fw_list_fields(const fw_field *table, fw_field_list *list) {
    list->rows[0].name = NULL;
    append_rows(table, 0, list, &(size_t){0});
}

fw_choices fw_field_choices(const fw_field *field) {
    fw_choices choices = {0};
    if (field->kind == FW_FIELD_FORMAT) {
        fw_format_list formats = fw_formats_for(field->formats);
        for (size_t i = 0; i < formats.count; i++)
            choices.words[i] = formats.items[i].info->name;
    }
    for (size_t i = 0; field->choices && field->choices[i]; i++) {
        assert(i < FW_MAX_CHOICES);
        choices.words[i] = field->choices[i];
    }
    return choices;
}

void fw_set_choice(const fw_field *field, void *request, size_t choice) {
    void *member = fw_field_member(field, request);
    if (field->kind == FW_FIELD_FORMAT)
        *(fw_output_format *)member = fw_formats_for(field->formats).items[choice];
    else
        memcpy(member, &(int){field->first_choice + (int)choice}, sizeof(int));
}

bool fw_set_text(fw_context *ctx, const fw_field *field, void *request, const char *text) {
    double length = (double)strlen(text);
    if (field->high > 0 && (length < field->low || length > field->high))
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s must be a name of %g to %g bytes", field->name, field->low,
                       field->high);
    *(const char **)fw_field_member(field, request) = text;
    return true;
}

const fw_input_mesh *fw_field_mesh(const fw_field *rows, const fw_field *field, void *request) {
    const fw_field *mesh = fw_find_field(rows, field->on ? field->on : "mesh");
    return mesh ? *(const fw_input_mesh **)fw_field_member(mesh, request) : NULL;
}

static void set_default(const fw_field *field, void *request) {
    void *member = fw_field_member(field, request);
    fw_bytes text = fw_bytes_of(field->initial);
    double number = 0;
    bool is_number = fw_parse_whole_double(text, &number);
    if (field->kind == FW_FIELD_NUMBER && is_number) {
        *(double *)member = number;
    } else if (field->kind == FW_FIELD_INTEGER && is_number) {
        *(size_t *)member = (size_t)number;
    } else if (field->kind == FW_FIELD_FLAG) {
        *(bool *)member = fw_equals_ignoring_case(text, "true");
    } else {
        int choice = fw_find_word(fw_field_choices(field).words, text);
        assert(choice >= 0);
        fw_set_choice(field, request, (size_t)choice);
    }
}

void fw_set_defaults(const fw_field *rows, void *request) {
    for (const fw_field *field = rows; field->name; field++) {
        if (field->kind == FW_FIELD_WEIGHTS)
            *(fw_weights *)fw_field_member(field, request) = (fw_weights){.uniform = 1};
        else if (field->initial)
            set_default(field, request);
    }
}
