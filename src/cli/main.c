#include <stdio.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "service/file_operations.h"

/* OpenBLAS's own. Its header clashes with GSL's. */
void openblas_set_num_threads(int count);
int blas_thread_shutdown_(void);

/* A command's flags are its operation's fields. */
static const fw_file_command COMMANDS[] = {
    {"deform", &FW_DEFORM, "Move landmarks; every other vertex follows",
     "head.obj --landmarks smile.landmarks.json -o smile.obj"},
    {"blend", &FW_BLEND, "Mix expressions of one topology",
     "head.obj --sources smile.obj --sources blink.obj -o both.obj"},
    {"transfer", &FW_TRANSFER, "Clone expressions onto a head of another topology",
     "other_head.obj --landmarks other_head.landmarks.json --source head.obj \\\n"
     "    --source_landmarks head.landmarks.json --shapes smile.obj --shapes blink.obj -o other_head.glb"},
    {"refit", &FW_REFIT, "Carry hair, brows, teeth or clothes from one shape of a mesh to another",
     "beard.obj --before head.obj --after jaw_open.obj -o beard_open.obj"},
    {"weights", &FW_WEIGHTS, "Turn any form of weights into one number a vertex, as JSON",
     "head.obj --weights '{\"half\": \"+x\", \"width\": 2}' -o left.json"},
    {"animate", &FW_ANIMATE, "Deform for many frames, into a point cache or a GLB animation",
     "head.obj --landmarks head.landmarks.json --frames take.trc --rest 0 -o take.pc2"},
    {"convert", &FW_CONVERT, "Write a mesh in another format", "head.obj -o head.glb"},
    {"info", &FW_DESCRIBE, "Describe a mesh as JSON: its counts, bounds, groups and shapes", "head.obj"},
};

static void print_usage(FILE *out) {
    fputs("Usage: facewarp COMMAND [options]\n\nClones facial expressions between 3D meshes.\n\n", out);
    fprintf(out, "  %-10s %s\n", "serve", "Serve the HTTP API");
    fprintf(out, "  %-10s %s\n", "health", "Check that the local server answers");
    for (size_t i = 0; i < FW_LENGTH(COMMANDS); i++)
        fprintf(out, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\n\"facewarp COMMAND --help\" lists a command's options, and \"facewarp --version\" gives the version.\n",
          out);
}

fw_exit_code fw_exit_with_error(const fw_context *ctx, fw_exit_code code) {
    fw_say("%s", ctx->error.detail);
    return code;
}

bool fw_asks_for_help(char **arguments) {
    for (; *arguments; arguments++)
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return true;
    return false;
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
