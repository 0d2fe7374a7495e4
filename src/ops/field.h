/* The one description of a field: its type, range, default, choices and help. The service decodes requests by it, the
 * library checks options by it, and --help, the man page and the OpenAPI schemas are made of it (`make docs`). */
#ifndef FW_OPS_FIELD_H
#define FW_OPS_FIELD_H

#include "ops/formats.h"
#include "ops/inputs.h"

/* Each comment gives the type of the request's member. */
typedef enum fw_field_kind {
    FW_FIELD_AMENDMENT, /* no field: gives an earlier row of this name another default, formats, schema or help */
    FW_FIELD_GROUP,     /* a struct with a table of its own, `rows` */

    /* Values that are typed. */
    FW_FIELD_NUMBER,  /* double */
    FW_FIELD_INTEGER, /* size_t */
    FW_FIELD_FLAG,    /* bool */
    FW_FIELD_CHOICE,  /* an enum */
    FW_FIELD_TEXT,    /* const char * */
    FW_FIELD_FORMAT,  /* fw_output_format */

    /* Values that may come as files. */
    FW_FIELD_MESH,      /* const fw_input_mesh * */
    FW_FIELD_LANDMARKS, /* fw_landmark_list, on the mesh `on` */
    FW_FIELD_WEIGHTS,   /* fw_weights, for the mesh `on` */
    FW_FIELD_NAMES,     /* fw_names: one name, or a list of up to `high` */
    FW_FIELD_PAIRS,     /* fw_name_pairs: an object of up to `high` names, or words such as "old=new" */
    FW_FIELD_SHAPES,    /* fw_expression_list, of the mesh `on`; it may be repeated */

    /* These have no member. Each way in decodes them for the one operation that has them. */
    FW_FIELD_DATA,     /* JSON, or a file */
    FW_FIELD_MESH_LIST /* a JSON array, or repeated parts, which become [{"mesh": part}, ...] */
} fw_field_kind;

typedef struct fw_field {
    const char *name;
    fw_field_kind kind;
    bool is_required;
    bool is_optional;    /* in an amendment: the field is not required after all */
    size_t offset;       /* of the member in the request */
    double low, high;    /* of a number; for text, of its length, unless both are 0 */
    const char *initial; /* the default as it would be typed. Without one the member is 0, and `help` says the rest */

    const char *const *choices;     /* in the enum's order, ending with NULL */
    const char *const *choice_help; /* one for each choice; may be NULL */
    int first_choice;               /* the first one's value: 1 where 0 stands for "not given" */
    fw_result_kind formats;

    const char *on;      /* an earlier field; NULL for "mesh" */
    const char *partner; /* an earlier list of landmarks, which this one is paired with if both are given */
    const struct fw_field *rows;

    const char *schema;  /* its name in api/openapi.yaml: generated there for a typed value, else written by hand */
    const char *example; /* as on a command line */
    const char *help;    /* whole sentences, with Markdown's `code` */
} fw_field;

/* A table is an array of rows that ends with {0}. These start a row for a member of the struct `type`. */
#define FW_FIELD(type, member, field_kind)                                                                             \
    .name = #member, .kind = FW_FIELD_##field_kind, .offset = offsetof(type, member)
#define FW_GROUP(type, member, table)                                                                                  \
    .name = #member, .kind = FW_FIELD_GROUP, .offset = offsetof(type, member), .rows = (table)
/* A row that stands for another table of the same struct. */
#define FW_ROWS(table) .name = #table, .kind = FW_FIELD_GROUP, .rows = (table)

#define FW_ANY_NUMBER .low = -FW_MAX_COORDINATE, .high = FW_MAX_COORDINATE

#define FW_MAX_FIELDS 40
#define FW_MAX_CHOICES 32

/* A table with its groups spread out and its amendments made. It ends with a NULL name. */
typedef struct fw_field_list {
    fw_field rows[FW_MAX_FIELDS + 1];
} fw_field_list;

void fw_list_fields(const fw_field *table, fw_field_list *list);

/* NULL if the list has no such field. */
const fw_field *fw_find_field(const fw_field *rows, const char *name);

static inline bool fw_field_is_typed(const fw_field *field) {
    return field->kind >= FW_FIELD_NUMBER && field->kind <= FW_FIELD_FORMAT;
}

/* True if text that reads as a number stands for one, and not for a name or a file. */
static inline bool fw_field_takes_number(const fw_field *field) {
    return field->kind == FW_FIELD_NUMBER || field->kind == FW_FIELD_INTEGER || field->kind == FW_FIELD_LANDMARKS ||
           field->kind == FW_FIELD_WEIGHTS || field->kind == FW_FIELD_DATA;
}

static inline bool fw_field_repeats(const fw_field *field) {
    return field->kind == FW_FIELD_SHAPES || field->kind == FW_FIELD_MESH_LIST;
}

/* True if the field may be given as several words, in place of one list. */
static inline bool fw_field_takes_words(const fw_field *field) {
    return field->kind == FW_FIELD_NAMES || field->kind == FW_FIELD_PAIRS;
}

typedef struct fw_choices {
    const char *words[FW_MAX_CHOICES + 1]; /* ends with NULL */
} fw_choices;

/* Empty unless the field is a choice or a format. */
fw_choices fw_field_choices(const fw_field *field);

static inline void *fw_field_member(const fw_field *field, void *request) {
    return (char *)request + field->offset;
}

/* `choice` is an index into fw_field_choices. */
void fw_set_choice(const fw_field *field, void *request, size_t choice);

/* Checks the length, and borrows the text. */
bool fw_set_text(fw_context *ctx, const fw_field *field, void *request, const char *text);

/* The mesh that a field is about, once that is set. NULL if it was not given. */
const fw_input_mesh *fw_field_mesh(const fw_field *rows, const fw_field *field, void *request);

/* Sets the members that have defaults. */
void fw_set_defaults(const fw_field *rows, void *request);

#endif
