/* What an operation measured or decided, by name. The service makes its report of these, and the library hands them
 * out. Warnings are the context's. Names and lists are borrowed. */
#ifndef FW_OPS_FINDINGS_H
#define FW_OPS_FINDINGS_H

#include "base/util.h"

/* Well above what any operation has. */
#define FW_MAX_FINDINGS 40

typedef enum fw_finding_kind {
    FW_FINDING_NUMBER,
    FW_FINDING_COUNT,
    FW_FINDING_TEXT,
    FW_FINDING_INDICES,
    FW_FINDING_NAMES
} fw_finding_kind;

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

static inline void fw_as_setting(fw_finding *finding) {
    finding->is_setting = true;
}

/* NULL if there is none. */
const fw_finding *fw_find_finding(const fw_findings *findings, const char *name);

#endif
