/* The places where one part of a glTF file refers to another by its index. */
#ifndef FW_FORMATS_GLTF_REFERENCES_H
#define FW_FORMATS_GLTF_REFERENCES_H

#include "formats/gltf/document.h"

typedef bool fw_gltf_visitor(const fw_json *value, void *argument);

/* Visits what a path such as "nodes.*.mesh" leads to, until the visitor returns false. */
bool fw_gltf_visit(const fw_json *from, const char *path, fw_gltf_visitor *visitor, void *argument);

/* Visits the references to items of a top-level array, such as "accessors". */
bool fw_gltf_visit_references(const fw_json *root, const char *array, fw_gltf_visitor *visitor, void *argument);

bool fw_gltf_check_references(fw_context *ctx, const fw_json *root);

#endif
