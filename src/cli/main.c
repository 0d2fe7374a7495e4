#include <stdio.h>

#include "cli/file_command.h"
#include "cli/health.h"
#include "cli/help.h"
#include "cli/serve.h"
#include "cli/terminal.h"
#include "service/operations.h"

/* OpenBLAS's own. Its header clashes with GSL's. */
void openblas_set_num_threads(int count);
int blas_thread_shutdown_(void);

#define OPERATION_COMMAND(operation, name) {name, &(operation), true},

static const fw_file_command COMMANDS[] = {
    FW_OPERATIONS(OPERATION_COMMAND) /* and those that are no routes: */
    {"convert", &FW_CONVERT, false},
    {"info", &FW_DESCRIBE, false},
};

static void print_usage(FILE *out) {
    fputs("Usage: facewarp COMMAND [options]\n\nClones facial expressions between 3D meshes.\n\n", out);
    fprintf(out, "  %-10s %s\n", "serve", "Serve the HTTP API");
    fprintf(out, "  %-10s %s\n", "health", "Check that the local server answers");
    for (size_t i = 0; i < FW_LENGTH(COMMANDS); i++)
        fprintf(out, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].operation->summary);
    fprintf(out, "  %-10s %s\n", "fields", "List the commands above and their fields as JSON");
    fputs("\n\"facewarp COMMAND --help\" lists a command's options, and \"facewarp --version\" gives the version.\n",
          out);
}

static fw_exit_code list_fields(void) {
    fw_context ctx;
    fw_context_init(&ctx);
    return fw_print_fields(&ctx, COMMANDS, FW_LENGTH(COMMANDS)) ? FW_EXIT_OK
                                                                : fw_exit_with_error(&ctx, FW_EXIT_FAILURE);
}

int main(int argc, char **argv) {
    /* The pool does the threading. OpenBLAS's threads would compete with it, change results with the number of
     * processors, and, having started before main, catch the signals that the commands wait for. */
    openblas_set_num_threads(1);
    blas_thread_shutdown_();

    if (argc > 2 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < FW_LENGTH(COMMANDS); i++)
        if (strcmp(name, COMMANDS[i].name) == 0)
            return (int)fw_run_file_command(&COMMANDS[i], argv + 2);
    if (strcmp(name, "serve") == 0)
        return (int)fw_serve_command(argv + 2);
    if (strcmp(name, "health") == 0)
        return (int)fw_health_command(argv + 2);
    if (strcmp(name, "fields") == 0)
        return (int)list_fields();
    if (strcmp(name, "--version") == 0) {
        puts("facewarp " FW_VERSION);
        return FW_EXIT_OK;
    }
    if (argc > 1 && (fw_asks_for_help(argv + 1) || strcmp(name, "help") == 0)) {
        print_usage(stdout);
        return FW_EXIT_OK;
    }
    if (argc > 1)
        fw_say("there is no command \"%s\"", name);
    print_usage(stderr);
    return FW_EXIT_USAGE;
}
