/* The server's flags, one argument on each line. They are only read: no server starts, and no path is opened. */
#include "cli/options.h"

#include "base/text.h"
#include "fuzz.h"
#include "http/token.h"

bool fuzz_options(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    char *arguments[32] = {0};
    for (size_t i = 0; input.size > 0 && i + 1 < FW_LENGTH(arguments); i++)
        arguments[i] = fw_arena_copy(ctx, arena, fw_next_piece(&input, '\n'));
    fw_options options;
    fw_token token;
    if (!fuzz_outcome(ctx, fw_read_server_options(ctx, arguments, &options)) ||
        !fuzz_outcome(ctx, fw_token_load(ctx, options.server.token, NULL, &token)))
        return false;
    REQUIRE(options.server.port <= UINT16_MAX && options.server.host[0]);
    REQUIRE(options.service.workers > 0 && options.service.memory >= FW_MIB && options.service.max_body > 0);
    REQUIRE(options.service.limits.vertices > 0 && options.service.limits.vertices < FW_NONE);
    REQUIRE(token.is_set == (options.server.token != NULL));
    return true;
}
