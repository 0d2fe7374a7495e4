/* The template as it is compiled in. api/examples/generator/template writes the definition during the build. */
#ifndef FW_RIG_TEMPLATE_DATA_H
#define FW_RIG_TEMPLATE_DATA_H

#include "mesh/mesh.h"

typedef struct fw_template_steps {
    int16_t x, y, z;
} fw_template_steps;

typedef struct fw_template_shape {
    const char *name;
    size_t count;
    const uint16_t *vertices;
    const fw_template_steps *deltas;
} fw_template_shape;

/* The fields mean what those of fw_mesh and fw_template do. */
typedef struct fw_template_data {
    double metres_per_step;
    size_t vertex_count, face_count, group_count, shape_count;
    const fw_template_steps *positions;
    const uint16_t *face_starts, *corners, *landmarks;
    const fw_group *groups;
    const fw_template_shape *shapes;
} fw_template_data;

extern const fw_template_data FW_TEMPLATE_DATA;

#endif
