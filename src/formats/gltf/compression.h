/* What becomes of a file's compression when it is saved. */
#ifndef FW_FORMATS_GLTF_COMPRESSION_H
#define FW_FORMATS_GLTF_COMPRESSION_H

#include "formats/gltf/editor.h"

/* Has the file saved with none. Comes before any edit. */
bool fw_gltf_drop_compression(fw_gltf_editor *editor);

/* Keeps the compressed data that still holds, drops the rest, and compresses the new views of a meshopt file. Comes
 * before accessors and views are renumbered. */
void fw_gltf_settle_compression(fw_gltf_editor *editor);

/* Removes every compression extension from an object. */
void fw_gltf_strip_compression(cJSON *owner);

/* Makes extensionsUsed and extensionsRequired name the compression that is left. */
void fw_gltf_declare_compression(fw_gltf_editor *editor);

#endif
