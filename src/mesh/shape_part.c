#include "mesh/shape_part.h"

size_t fw_shape_rank(const fw_shape *shape, size_t vertex) {
    size_t low = 0;
    for (size_t high = shape->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (shape->vertices[middle] < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

fw_shape fw_shape_part(const fw_shape *shape, size_t first, size_t count) {
    size_t begin = fw_shape_rank(shape, first), end = fw_shape_rank(shape, first + count);
    return begin == end ? (fw_shape){.name = shape->name}
                        : (fw_shape){shape->name, end - begin, shape->vertices + begin, shape->deltas + begin};
}
