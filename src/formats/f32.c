#include "formats/f32.h"

#include "base/binary.h"

typedef struct narrowing {
    const fw_vec3 *positions;
    char *out;
} narrowing;

static void narrow_range(void *argument, size_t begin, size_t end) {
    narrowing self = *(narrowing *)argument;
    for (size_t v = begin; v < end; v++)
        fw_store_vec3(self.out + v * 3 * sizeof(float), self.positions[v]);
}

bool fw_f32_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    size_t count = output->mesh->vertex_count;
    narrowing self = {output->positions, fw_buffer_extend(out, count * 3 * sizeof(float))};
    return fw_buffer_check(ctx, out) && fw_parallel_for(ctx, count, 4096, narrow_range, &self);
}
