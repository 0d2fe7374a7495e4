/* The quick way through a face as exporters write it: positive indices, slashes and single spaces. Finding the ends of
 * many indices at once lets the processor convert them side by side. */
#ifndef FW_FORMATS_OBJ_PLAIN_FACE_H
#define FW_FORMATS_OBJ_PLAIN_FACE_H

#include "formats/obj/syntax.h"
#include "mesh/mesh.h"

#define OBJ_ODD_INDEX (FW_NONE - 1)

enum {
    OBJ_STRETCH = 64 /* characters */
};

typedef struct obj_index_scan {
    const char *at; /* on the character after the last index */
    const char *end;
    const char *stretch;
    uint64_t non_digits; /* one bit for each in the stretch, past `at` */
} obj_index_scan;

FW_INLINE bool obj_scan_stretch(obj_index_scan *scan) {
    scan->stretch = scan->at + 1;
    if (scan->end - scan->stretch < OBJ_STRETCH + (ptrdiff_t)sizeof(uint64_t))
        return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < OBJ_STRETCH; i += sizeof(obj_window)) {
        obj_window window;
        memcpy(&window, scan->stretch + i, sizeof window);
        scan->non_digits |= (uint64_t)obj_bits_of((obj_window)((obj_window)(window - '0') > 9)) << i;
    }
    return scan->non_digits != 0;
}

/* Counted from 0. FW_NONE if there are no digits, and OBJ_ODD_INDEX if they are 0, too many or too near the end. */
FW_INLINE uint32_t obj_scan_index(obj_index_scan *scan) {
    if (!scan->non_digits && !obj_scan_stretch(scan))
        return OBJ_ODD_INDEX;
    const char *digits = scan->at + 1;
    scan->at = scan->stretch + __builtin_ctzll(scan->non_digits);
    scan->non_digits &= scan->non_digits - 1;
    int count = (int)(scan->at - digits);
    if (count < 1 || count > 8)
        return count == 0 ? FW_NONE : OBJ_ODD_INDEX;
    uint64_t lanes;
    memcpy(&lanes, digits, sizeof lanes);
    uint32_t number = fw_join_digits(lanes & FW_IN_EACH_BYTE(0x0f), count);
    return number > 0 ? number - 1 : OBJ_ODD_INDEX;
}

/* `at` is after the keyword of a face that has its place in the mesh's arrays, from `*corner` on. Returns the end of
 * the line, or NULL, with `*corner` as it was, if the face is not plain or cites what does not exist. */
FW_INLINE const char *obj_read_plain_face(const fw_mesh *mesh, const char *at, const char *end, size_t *corner) {
    obj_index_scan scan = {.at = at, .end = end};
    size_t next = *corner;
    while (*scan.at == ' ') {
        uint32_t vertex = obj_scan_index(&scan);
        if (vertex == FW_NONE)
            break;
        uint32_t uv = *scan.at == '/' ? obj_scan_index(&scan) : FW_NONE;
        uint32_t normal = *scan.at == '/' ? obj_scan_index(&scan) : FW_NONE;
        /* Adding 1 turns FW_NONE into 0. */
        if (vertex >= mesh->vertex_count || uv + 1 > mesh->uv_count || normal + 1 > mesh->normal_count)
            return NULL;
        mesh->corners[next] = vertex;
        if (mesh->uv_indices)
            mesh->uv_indices[next] = uv;
        if (mesh->normal_indices)
            mesh->normal_indices[next] = normal;
        next++;
    }
    if (!obj_is_line_end(*scan.at))
        return NULL;
    *corner = next;
    return scan.at;
}

#endif
