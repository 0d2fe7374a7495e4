#include "ops/findings.h"

#include <assert.h>

const fw_finding *fw_find_finding(const fw_findings *findings, const char *name) {
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].name, name) == 0)
            return &findings->items[i];
    return NULL;
}

static fw_finding *note(fw_findings *findings, fw_finding finding) {
    const fw_finding *earlier = fw_find_finding(findings, finding.name);
    size_t index = earlier ? (size_t)(earlier - findings->items) : findings->count++;
    assert(index < FW_MAX_FINDINGS);
    findings->items[index] = finding;
    return &findings->items[index];
}

fw_finding *fw_note_number(fw_findings *findings, const char *name, double number) {
    return note(findings, (fw_finding){name, FW_FINDING_NUMBER, .number = number});
}

fw_finding *fw_note_count(fw_findings *findings, const char *name, size_t count) {
    return note(findings, (fw_finding){name, FW_FINDING_COUNT, .count = count});
}

fw_finding *fw_note_text(fw_findings *findings, const char *name, const char *text) {
    return note(findings, (fw_finding){name, FW_FINDING_TEXT, .text = text});
}

fw_finding *fw_note_indices(fw_findings *findings, const char *name, const uint32_t *indices, size_t count) {
    return note(findings, (fw_finding){name, FW_FINDING_INDICES, .count = count, .indices = indices});
}

fw_finding *fw_note_names(fw_findings *findings, const char *name, const char *const *names, size_t count) {
    return note(findings, (fw_finding){name, FW_FINDING_NAMES, .count = count, .names = names});
}

fw_finding *fw_note_flaws(fw_findings *findings, const char *name, const fw_flaw *flaws, size_t count) {
    return note(findings, (fw_finding){name, FW_FINDING_FLAWS, .count = count, .flaws = flaws});
}

fw_finding *fw_note_places(fw_findings *findings, const char *name, const fw_place *places, size_t count) {
    return note(findings, (fw_finding){name, FW_FINDING_PLACES, .count = count, .places = places});
}
