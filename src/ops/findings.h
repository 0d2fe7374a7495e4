/* What an operation measured or decided, by name. The service makes its report of these, and the library hands them
 * out. Warnings are the context's. Names and lists are borrowed. */
#ifndef FW_OPS_FINDINGS_H
#define FW_OPS_FINDINGS_H

#include "base/vec3.h"

/* Well above what any operation has. */
#define FW_MAX_FINDINGS 40

typedef enum fw_finding_kind {
    FW_FINDING_NUMBER,
    FW_FINDING_COUNT,
    FW_FINDING_TEXT,
    FW_FINDING_INDICES,
    FW_FINDING_NAMES,
    FW_FINDING_FLAWS,
    FW_FINDING_PLACES
} fw_finding_kind;

/* Something wrong in one shape, and a vertex where it shows. */
typedef struct fw_flaw {
    const char *code, *shape;
    uint32_t vertex;
} fw_flaw;

/* A landmark as a request would give it: on its triangle, or with FW_NONE for that by its position. */
typedef struct fw_place {
    const char *name; /* may be NULL */
    fw_vec3 position;
    uint32_t triangle;
    double barycentric[3];
} fw_place;

typedef struct fw_finding {
    const char *name;
    fw_finding_kind kind;
    bool is_setting; /* the value that a field had or was given, which would give the same result again */
    size_t count;    /* the value of a count, or the length of a list */
    union {
        double number;
        const char *text;
        const uint32_t *indices;
        const char *const *names;
        const fw_flaw *flaws;
        const fw_place *places;
    };
} fw_finding;

typedef struct fw_findings {
    size_t count;
    fw_finding items[FW_MAX_FINDINGS];
} fw_findings;

/* A finding takes the place of an earlier one with its name. These return it, so that it can be made a setting. */
fw_finding *fw_note_number(fw_findings *findings, const char *name, double number);
fw_finding *fw_note_count(fw_findings *findings, const char *name, size_t count);
fw_finding *fw_note_text(fw_findings *findings, const char *name, const char *text);
fw_finding *fw_note_indices(fw_findings *findings, const char *name, const uint32_t *indices, size_t count);
fw_finding *fw_note_names(fw_findings *findings, const char *name, const char *const *names, size_t count);
fw_finding *fw_note_flaws(fw_findings *findings, const char *name, const fw_flaw *flaws, size_t count);
fw_finding *fw_note_places(fw_findings *findings, const char *name, const fw_place *places, size_t count);

static inline void fw_as_setting(fw_finding *finding) {
    finding->is_setting = true;
}

/* NULL if there is none. */
const fw_finding *fw_find_finding(const fw_findings *findings, const char *name);

#endif
