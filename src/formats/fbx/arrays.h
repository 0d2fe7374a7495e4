/* The arrays of an FBX file: plain, deflated or text. All are read as doubles, which hold any index. */
#ifndef FW_FORMATS_FBX_ARRAYS_H
#define FW_FORMATS_FBX_ARRAYS_H

#include "formats/fbx/tree.h"
#include "numeric/affine.h"

typedef struct fw_fbx_array {
    size_t count; /* of elements, each of some numbers */
    union {
        double *numbers;
        fw_vec3 *vectors;
    };
} fw_fbx_array;

/* The numbers that a record claims to have. */
size_t fw_fbx_array_size(const fw_fbx_record *record);

/* Reads the owner's child of this name, in elements of `width` numbers. An absent one is empty. What is no finite
 * number comes as NaN or an infinity. */
bool fw_fbx_read_array(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_record *owner, const char *name, size_t width,
                       fw_fbx_array *array);

/* The identity if it is absent. */
bool fw_fbx_read_matrix(fw_fbx_tree *tree, const fw_fbx_record *owner, const char *name, fw_affine *matrix);

/* Sets or adds the owner's child of this name. The type is d, f, i or l, and the numbers must fit an integer one. */
void fw_fbx_put_array(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, char type, const double *numbers,
                      size_t count);
void fw_fbx_put_matrix(fw_fbx_tree *tree, fw_fbx_record *owner, const char *name, const fw_affine *matrix);

/* A number as an index below `count`, or FW_NONE. */
static inline uint32_t fw_fbx_index(double number, size_t count) {
    return number >= 0 && number < (double)count ? (uint32_t)number : FW_NONE;
}

#endif
