/* The material of a part that a surgery adds. */
#ifndef FW_FORMATS_PART_MATERIAL_H
#define FW_FORMATS_PART_MATERIAL_H

#include "formats/material.h"
#include "mesh/surgery.h"

static inline fw_material fw_material_of_part(const fw_new_part *part) {
    return (fw_material){.name = part->name,
                         .color = {part->color[0], part->color[1], part->color[2]},
                         .opacity = 1,
                         .roughness = part->roughness};
}

#endif
