#include "cli/stamp.h"

#include <errno.h>
#include <fcntl.h>

#include "runtime/files.h"

bool fw_stamp_for(fw_inputs *inputs, const char *command, const char *output, fw_stamp *stamp) {
    fw_hasher hasher = fw_hasher_start(command);
    for (const fw_part *part = inputs->parts; part < inputs->parts + inputs->count; part++) {
        const char *filename = part->filename ? part->filename : ""; /* it may name a shape */
        fw_hasher_add(&hasher, part->name, strlen(part->name));
        fw_hasher_add(&hasher, filename, strlen(filename));
        fw_hasher_add(&hasher, part->content.data, part->content.size);
    }
    fw_digest recipe = fw_hasher_finish(&hasher);
    const char *name = basename(output);
    stamp->recipe = fw_digest_format(&recipe);
    stamp->path = fw_arena_printf(inputs->ctx, inputs->arena, "%.*s.%s.facewarp", (int)(name - output), output, name);
    return stamp->path;
}

fw_result_state fw_stamp_compare(const fw_stamp *stamp, const fw_arguments *arguments) {
    if (!fw_path_exists(arguments->output))
        return FW_RESULT_DUE;
    if (!fw_path_exists(stamp->path))
        return FW_RESULT_FOREIGN;
    fw_buffer text = {0};
    bool is_current = fw_read_file(AT_FDCWD, stamp->path, FW_KIB, &text) && text.size == FW_DIGEST_HEX_LENGTH &&
                      memcmp(text.data, stamp->recipe.hex, text.size) == 0 &&
                      (!arguments->report || fw_path_exists(arguments->report)) &&
                      (!arguments->preview || fw_path_exists(arguments->preview));
    fw_buffer_release(&text);
    return is_current ? FW_RESULT_CURRENT : FW_RESULT_DUE;
}

static bool write_stamp(fw_context *ctx, const char *path, const char *text) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool ok = descriptor >= 0 && fw_write_all(descriptor, fw_bytes_of(text));
    ok = (descriptor < 0 || close(descriptor) == 0) && ok;
    return ok || fw_fail(ctx, FW_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

bool fw_stamp_begin(fw_context *ctx, const fw_stamp *stamp) {
    return write_stamp(ctx, stamp->path, "");
}

bool fw_stamp_finish(fw_context *ctx, const fw_stamp *stamp) {
    return write_stamp(ctx, stamp->path, stamp->recipe.hex);
}

void fw_stamp_abandon(const fw_stamp *stamp, const char *output) {
    if (stamp->path && !fw_path_exists(output))
        unlink(stamp->path);
}
