/* Deep inside a Draco stream are counts that size tables and that no gate can see. Replacing C++'s allocator holds
 * them to the memory that was charged. The library leaves this file out, since that choice is its host program's. */
#include <cstdlib>
#include <new>

#include "formats/gltf/draco_decoder.h"

void *operator new(size_t size, const std::nothrow_t &) noexcept {
    return size <= fw_draco_largest_allocation ? std::malloc(size ? size : 1) : nullptr;
}

void *operator new(size_t size) {
    if (size > fw_draco_largest_allocation)
        throw std::bad_array_new_length();
    if (void *block = operator new(size, std::nothrow))
        return block;
    throw std::bad_alloc();
}

void operator delete(void *block) noexcept {
    std::free(block);
}

void operator delete(void *block, size_t) noexcept {
    std::free(block);
}
