/* A queue that gives the index with the smallest cost first. An index may be in it more than once. */
#ifndef FW_BASE_HEAP_H
#define FW_BASE_HEAP_H

#include "base/buffer.h"

typedef struct fw_heap_item {
    double cost;
    uint32_t index;
} fw_heap_item;

/* The heap lives in a buffer, whose check tells whether every push worked. */
static inline void fw_heap_push(fw_buffer *heap, double cost, uint32_t index) {
    if (!fw_buffer_extend(heap, sizeof(fw_heap_item)))
        return;
    fw_heap_item *items = (fw_heap_item *)heap->data;
    size_t at = heap->size / sizeof *items - 1;
    for (; at > 0 && items[(at - 1) / 2].cost > cost; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = (fw_heap_item){cost, index};
}

static inline bool fw_heap_pop(fw_buffer *heap, fw_heap_item *smallest) {
    if (heap->size == 0)
        return false;
    fw_heap_item *items = (fw_heap_item *)heap->data;
    heap->size -= sizeof *items;
    size_t count = heap->size / sizeof *items;
    fw_heap_item last = items[count];
    *smallest = items[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && items[child + 1].cost < items[child].cost;
        if (items[child].cost >= last.cost)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return true;
}

#endif
