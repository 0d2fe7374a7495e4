/* One table gives the flags, the FACEWARP_* variables and their help. */
#ifndef FW_CLI_OPTIONS_H
#define FW_CLI_OPTIONS_H

#include <stdio.h>

#include "http/server.h"
#include "runtime/log.h"

typedef struct fw_options {
    fw_service_settings service;
    fw_server_settings server;
    fw_log_settings log;
    bool has_origin_flag;
} fw_options;

typedef struct fw_option fw_option;

/* Sets the defaults, then what the environment says. */
bool fw_options_load(fw_context *ctx, fw_options *options, bool for_server);

/* `name` has no dashes in front. NULL if there is no such option. */
const fw_option *fw_find_option(fw_bytes name, bool for_server);

bool fw_set_option(fw_context *ctx, fw_options *options, const fw_option *option, const char *text);

/* Loads the server's options, and then sets those of a NULL-terminated list of flags. */
bool fw_read_server_options(fw_context *ctx, char **arguments, fw_options *options);

void fw_print_options(FILE *out, bool for_server);

/* Takes "--name value" or "--name=value" off the front of a NULL-terminated list. */
bool fw_next_flag(fw_context *ctx, char ***arguments, fw_bytes *name, const char **value);

/* Fields are spelt with underscores and options with dashes, and a flag may have either. */
bool fw_is_flag(fw_bytes typed, const char *name);

#endif
