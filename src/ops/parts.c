#include "ops/parts.h"

#define MAX_GROUPS 1000

const fw_field FW_PART_FIELDS[] = {
    {FW_FIELD(fw_part_names, rigid, NAMES), .high = MAX_GROUPS, .example = "teeth_lower",
     .help = "Groups of `mesh` that keep their shape, whatever they would do otherwise."},
    {FW_FIELD(fw_part_names, still, NAMES), .high = MAX_GROUPS, .example = "teeth_upper",
     .help = "Groups of `mesh` that do not move."},
    {FW_FIELD(fw_part_names, upper_jaw, NAMES), .high = MAX_GROUPS, .example = "teeth_upper",
     .help = "Groups of `mesh` that go with the skull."},
    {FW_FIELD(fw_part_names, lower_jaw, NAMES), .high = MAX_GROUPS, .example = "teeth_lower",
     .help = "Groups of `mesh` that go with the lower jaw."},
    {FW_FIELD(fw_part_names, follow, NAMES), .high = MAX_GROUPS, .example = "teeth_lower",
     .help = "Groups of `mesh` that follow the skin under them, as a beard does."},
    {0},
};

bool fw_rule_parts(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_part_names *names,
                   const fw_ruled_parts **parts) {
    const fw_names *lists[] = {[FW_PART_RIGID] = &names->rigid,
                               [FW_PART_STILL] = &names->still,
                               [FW_PART_UPPER_JAW] = &names->upper_jaw,
                               [FW_PART_LOWER_JAW] = &names->lower_jaw,
                               [FW_PART_SKIN] = &names->follow};
    size_t count = 0;
    for (size_t rule = 0; rule < FW_LENGTH(lists); rule++)
        count += lists[rule]->count;
    *parts = NULL;
    fw_group_rule *rules = count ? FW_NEW(ctx, arena, fw_group_rule, count) : NULL;
    if (!rules)
        return count == 0;

    for (size_t rule = 0, at = 0; rule < FW_LENGTH(lists); rule++)
        for (size_t i = 0; i < lists[rule]->count; i++)
            rules[at++] = (fw_group_rule){lists[rule]->items[i], (fw_part_rule)rule};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (rules[i].rule != rules[j].rule && strcmp(rules[i].group, rules[j].group) == 0)
                return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "the group \"%.80s\" is in both %s and %s", rules[i].group,
                               FW_PART_FIELDS[rules[j].rule].name, FW_PART_FIELDS[rules[i].rule].name);
    *parts = fw_prepare_parts(ctx, arena, mesh, rules, count);
    return *parts;
}
