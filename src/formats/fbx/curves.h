/* Animation curves. */
#ifndef FW_FORMATS_FBX_CURVES_H
#define FW_FORMATS_FBX_CURVES_H

#include "formats/fbx/models.h"

/* Takes the keys of a model's translation, in every take, through a map. `rest` is what the translation was. */
bool fw_fbx_move_translation_keys(fw_fbx_document *document, const fw_fbx_model *model, fw_vec3 rest,
                                  const fw_affine *change);

/* Adds a curve that runs straight from key to key, for a property of a curve node. Times are in the file's ticks. */
void fw_fbx_add_curve(fw_fbx_document *document, int64_t node, const char *property, const double *times,
                      const double *values, size_t count);

/* Removes a curve node with its curves. */
void fw_fbx_remove_curve_node(fw_fbx_document *document, const fw_fbx_object *node);

/* The file's unit of time. */
double fw_fbx_ticks_per_second(const fw_fbx_tree *tree);

/* Times must fit 64 bits. */
#define FW_FBX_MAX_TICKS 9e18

#endif
