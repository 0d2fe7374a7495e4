#include "cli/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"
#include "runtime/machine.h"

#define TIB (1024 * FW_GIB)
#define A_WEEK ((size_t)7 * 24 * 3600)

enum {
    MAX_WORKERS = 127 /* OpenBLAS has buffers for 128 threads, and the pool has one besides its workers */
};

typedef enum option_kind {
    TEXT,
    SWITCH, /* a flag that needs no value */
    COUNT,
    SIZE,
    VECTOR_PATH,
    LOG_FORMAT,
    LOG_LEVEL,
    ORIGINS
} option_kind;

struct fw_option {
    const char *name;
    const char *placeholder;
    option_kind kind;
    bool is_for_server; /* else the commands on local files have it too */
    size_t offset;
    size_t low, high;
    const char *initial; /* NULL if the help says how it is found */
    const char *help;
};

#define AT(member) offsetof(fw_options, member)

static const fw_option OPTIONS[] = {
    {"host", "ADDRESS", TEXT, true, AT(server.host), 0, 0, "127.0.0.1", "Address to listen on; 0.0.0.0 for all"},
    {"port", "N", COUNT, true, AT(server.port), 0, 65535, "8080", "Port to listen on; 0 takes a free one"},
    {"store", "DIR", TEXT, true, AT(service.store), 0, 0, NULL,
     "Folder for uploaded meshes (default: $XDG_DATA_HOME/facewarp or ~/.local/share/facewarp)"},
    {"store-quota", "SIZE", SIZE, true, AT(service.store_quota), 0, 1024 * TIB, "0",
     "Size past which the store refuses uploads; 0 to stop a little before its disk is full"},
    {"store-expiry", "SECONDS", COUNT, true, AT(service.store_expiry), 0, 520 * A_WEEK, "0",
     "Time after its last use at which a stored mesh is removed; 0 for never"},
    {"token", "TEXT", TEXT, true, AT(server.token), 0, 0, NULL,
     "Bearer token that clients must send. A flag shows in ps, so prefer the variable or a file (default: none)"},
    {"token-file", "FILE", TEXT, true, AT(server.token_file), 0, 0, NULL, "File that holds the token"},
    {"open", "", SWITCH, true, AT(server.is_open), 0, 0, NULL,
     "Listen beyond loopback without a token, for anyone who reaches the port. The variable is 1 or 0"},
    {"tls-cert", "FILE", TEXT, true, AT(server.tls_certificate), 0, 0, NULL,
     "Serve HTTPS with this PEM certificate, which its chain may follow (default: plain HTTP)"},
    {"tls-key", "FILE", TEXT, true, AT(server.tls_key), 0, 0, NULL, "The certificate's PEM key, without a passphrase"},
    {"cors-origin", "ORIGINS", ORIGINS, true, AT(server.cors_origins), 0, 0, NULL,
     "Origins whose pages may call the API, as https://a.example,http://localhost:3000 or * (default: none)"},
    {"workers", "N", COUNT, false, AT(service.workers), 1, MAX_WORKERS, NULL,
     "Worker threads (default: the processors that the process may use)"},
    {"memory", "SIZE", SIZE, true, AT(service.memory), FW_MIB, TIB, NULL,
     "Memory for uploads, work and caches together (default: 75% of the container's limit, or of the machine)"},
    {"queue", "N", COUNT, true, AT(service.queue), 0, 1000000, "256", "Requests that may wait for a worker"},
    {"job-timeout", "SECONDS", COUNT, true, AT(service.job_timeout), 1, A_WEEK, "300",
     "Deadline for a request's work, its wait included"},
    {"idle-timeout", "SECONDS", COUNT, true, AT(server.idle_timeout), 1, A_WEEK, "60",
     "Silence after which a connection is closed"},
    {"min-rate", "SIZE", SIZE, true, AT(server.min_rate), 1, FW_GIB, "4K",
     "Bytes a second that a client must average over each idle timeout, or be cut off"},
    {"shutdown-delay", "SECONDS", COUNT, true, AT(server.shutdown_delay), 0, A_WEEK, "0",
     "Time after SIGTERM in which /readyz is 503 but requests are still served"},
    {"shutdown-grace", "SECONDS", COUNT, true, AT(server.shutdown_grace), 0, A_WEEK, "25",
     "Time for running work to finish after that delay; a second signal ends both"},
    {"max-connections", "N", COUNT, true, AT(server.max_connections), 1, 1000000, "1000", "Open connections"},
    {"max-body", "SIZE", SIZE, false, AT(service.max_body), 1, TIB, "512M", "Largest request body or input file"},
    {"max-json", "SIZE", SIZE, false, AT(service.limits.json_bytes), 2, 2 * FW_GIB, "512M", "Largest JSON text"},
    {"max-json-depth", "N", COUNT, false, AT(service.limits.json_depth), 1, 500, "32", "Deepest nesting of JSON"},
    {"max-vertices", "N", COUNT, false, AT(service.limits.vertices), 1, 150000000, "20000000", "Vertices in a mesh"},
    {"max-landmarks", "N", COUNT, false, AT(service.limits.landmarks), 1, 40000, "10000", "Landmarks in a list"},
    {"solver-cache", "SIZE", SIZE, true, AT(service.solver_cache), 0, TIB, "1G", "Memory for cached factorizations"},
    {"mesh-cache", "SIZE", SIZE, true, AT(service.mesh_cache), 0, TIB, "1G", "Memory for parsed stored meshes"},
    {"log-format", "NAME", LOG_FORMAT, true, AT(log.format), 0, 0, "text", "Form of the log's lines: text or json"},
    {"log-level", "NAME", LOG_LEVEL, true, AT(log.level), 0, 0, "info",
     "What is logged: error, warning, info (each request too) or debug (probes and scrapes too)"},
    {"vector-path", "NAME", VECTOR_PATH, false, AT(service.vector_path), 0, 0, "auto",
     "Vector instructions: auto, avx512, avx2 or portable"},
};

typedef struct variable_name {
    char text[48];
} variable_name;

static variable_name variable_of(const fw_option *option) {
    variable_name name;
    snprintf(name.text, sizeof name.text, "FACEWARP_%s", option->name);
    for (char *c = name.text; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper(*c));
    return name;
}

/* 512M, 512MB, 512Mi and 512MiB are all 512 × 2²⁰. */
static bool parse_amount(const char *text, bool allows_unit, double *amount) {
    const char *end = text + strlen(text);
    const char *after = fw_parse_double(text, end, amount);
    if (!after || after == end)
        return after;
    static const char UNITS[] = "BKMGT";
    fw_bytes unit = fw_trim(fw_bytes_between(after, end));
    const char *letter = allows_unit && unit.size > 0 ? strchr(UNITS, toupper((unsigned char)unit.data[0])) : NULL;
    if (!letter || fw_find_word((const char *const[]){"", "b", "i", "ib", NULL}, fw_bytes_from(unit, 1)) < 0)
        return false;
    *amount = floor(ldexp(*amount, 10 * (int)(letter - UNITS)));
    return true;
}

static bool set_value(fw_context *ctx, fw_options *options, const fw_option *option, const char *text) {
    void *place = (char *)options + option->offset;
    if (option->kind == TEXT) {
        *(const char **)place = text;
        return text[0] || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "it is empty");
    }
    if (option->kind == SWITCH) {
        int word = fw_find_word((const char *const[]){"0", "1", "false", "true", "no", "yes", NULL}, fw_bytes_of(text));
        *(bool *)place = word % 2 == 1;
        return word >= 0 || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "\"%s\" is not 1 or 0", text);
    }
    if (option->kind == ORIGINS)
        return fw_origins_add(ctx, place, text);
    if (option->kind == VECTOR_PATH) {
        int path = fw_find_word(FW_VECTOR_PATH_NAMES, fw_bytes_of(text));
        if (path < 0)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "\"%s\" is not auto, avx512, avx2 or portable", text);
        *(fw_vector_path *)place = (fw_vector_path)path;
        return fw_vector_path_is_supported((fw_vector_path)path) ||
               fw_fail(ctx, FW_ERROR_INVALID_FIELD, "this processor does not have %s", text);
    }
    if (option->kind == LOG_FORMAT) {
        int format = fw_find_word(FW_LOG_FORMAT_NAMES, fw_bytes_of(text));
        *(fw_log_format *)place = (fw_log_format)format;
        return format >= 0 || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "\"%s\" is not text or json", text);
    }
    if (option->kind == LOG_LEVEL) {
        int level = fw_find_word(FW_LOG_LEVEL_NAMES, fw_bytes_of(text));
        *(fw_log_level *)place = (fw_log_level)level;
        return level >= 0 || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "\"%s\" is not error, warning, info or debug", text);
    }
    double amount = 0;
    if (!parse_amount(text, option->kind == SIZE, &amount) || amount != floor(amount) || amount < (double)option->low ||
        amount > (double)option->high)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "\"%s\" is not a %s from %zu to %zu", text,
                       option->kind == SIZE ? "size, such as 64M," : "whole number", option->low, option->high);
    *(size_t *)place = (size_t)amount;
    return true;
}

bool fw_set_option(fw_context *ctx, fw_options *options, const fw_option *option, const char *text) {
    /* The first flag replaces the variable's origins, and further ones add to the list. */
    if (option->kind == ORIGINS && !options->has_origin_flag) {
        options->server.cors_origins = (fw_origins){0};
        options->has_origin_flag = true;
    }
    return set_value(ctx, options, option, text) || fw_fail_within(ctx, "--%s", option->name);
}

bool fw_options_load(fw_context *ctx, fw_options *options, bool for_server) {
    *options = (fw_options){.service.workers = fw_min_size(fw_usable_cpus(), MAX_WORKERS),
                            .service.memory = fw_usable_memory() / 4 * 3};
    for (const fw_option *option = OPTIONS; option < OPTIONS + FW_LENGTH(OPTIONS); option++) {
        const char *text = for_server || !option->is_for_server ? getenv(variable_of(option).text) : NULL;
        text = text && text[0] ? text : option->initial;
        if (text && !set_value(ctx, options, option, text))
            return fw_fail_within(ctx, "%s", variable_of(option).text);
    }
    return true;
}

static int folded(char c) {
    return c == '_' ? '-' : tolower((unsigned char)c);
}

bool fw_is_flag(fw_bytes typed, const char *name) {
    size_t same = 0;
    while (same < typed.size && folded(typed.data[same]) == folded(name[same]))
        same++;
    return same == typed.size && !name[same];
}

const fw_option *fw_find_option(fw_bytes name, bool for_server) {
    for (const fw_option *option = OPTIONS; option < OPTIONS + FW_LENGTH(OPTIONS); option++)
        if ((for_server || !option->is_for_server) && fw_is_flag(name, option->name))
            return option;
    return NULL;
}

void fw_print_options(FILE *out, bool for_server) {
    for (const fw_option *option = OPTIONS; option < OPTIONS + FW_LENGTH(OPTIONS); option++) {
        if (!for_server && option->is_for_server)
            continue;
        fprintf(out, "  --%s%s%s, %s\n      %s", option->name, option->kind == SWITCH ? "" : " ", option->placeholder,
                variable_of(option).text, option->help);
        if (option->initial)
            fprintf(out, " (default: %s)", option->initial);
        fputc('\n', out);
    }
}

bool fw_next_flag(fw_context *ctx, char ***arguments, fw_bytes *name, const char **value) {
    const char *flag = *(*arguments)++;
    if (strncmp(flag, "--", 2) != 0)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FIELD, "\"%s\" is not a flag", flag);
    *name = (fw_bytes){flag + 2, strcspn(flag + 2, "=")};
    if (name->data[name->size] == '=')
        *value = name->data + name->size + 1;
    else if (**arguments)
        *value = *(*arguments)++;
    else
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "%s needs a value", flag);
    return true;
}

/* An empty variable is otherwise as good as none. These are empty when a secret failed to arrive, and the server must
 * not then start with less protection than was meant. */
static bool check_guard_arrived(fw_context *ctx, const char *variable, bool is_guarded_anyway) {
    const char *text = getenv(variable);
    return !text || text[0] || is_guarded_anyway ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s is empty; give it a value, or unset it", variable);
}

static bool check_guards_arrived(fw_context *ctx, const fw_server_settings *server) {
    bool has_token = server->token || server->token_file;
    return check_guard_arrived(ctx, "FACEWARP_TOKEN", has_token) &&
           check_guard_arrived(ctx, "FACEWARP_TOKEN_FILE", has_token) &&
           check_guard_arrived(ctx, "FACEWARP_TLS_CERT", server->tls_certificate) &&
           check_guard_arrived(ctx, "FACEWARP_TLS_KEY", server->tls_key);
}

/* Takes a switch without a value off the front of the list, if one is there. */
static const fw_option *next_switch(char ***arguments) {
    fw_bytes flag = fw_bytes_of(**arguments);
    const fw_option *option = fw_starts_with(flag, "--") ? fw_find_option(fw_bytes_from(flag, 2), true) : NULL;
    if (!option || option->kind != SWITCH)
        return NULL;
    ++*arguments;
    return option;
}

bool fw_read_server_options(fw_context *ctx, char **arguments, fw_options *options) {
    if (!fw_options_load(ctx, options, true))
        return false;
    while (*arguments) {
        const fw_option *turned_on = next_switch(&arguments);
        if (turned_on) {
            *(bool *)((char *)options + turned_on->offset) = true;
            continue;
        }
        fw_bytes name = {0};
        const char *value = NULL;
        bool has_value = fw_next_flag(ctx, &arguments, &name, &value);
        if (!name.data)
            return false;
        const fw_option *option = fw_find_option(name, true);
        if (!option)
            return fw_fail(ctx, FW_ERROR_UNKNOWN_FIELD, "there is no flag --%.*s; see facewarp serve --help",
                           (int)name.size, name.data);
        if (!has_value || !fw_set_option(ctx, options, option, value))
            return false;
    }
    return check_guards_arrived(ctx, &options->server);
}
