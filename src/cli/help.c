/* The help of the commands on local files. */
#include "cli/commands.h"
#include "cli/options.h"
#include "service/call.h"

typedef struct flag_help {
    const char *field;
    const char *command; /* NULL for any; the first row that fits is taken */
    const char *example;
    const char *text;
} flag_help;

static const flag_help FLAGS[] = {
    {"mesh", NULL, "head.obj", "The mesh. The first argument that is no flag means the same"},
    {"landmarks", NULL, "head.landmarks.json", "Places on the mesh: vertex numbers, points, or a landmark file"},
    {"targets", NULL, "smile.csv", "Where each landmark goes, unless the landmarks say so themselves"},
    {"displacements", NULL, "'[[0, 0.5, 0], [0, 0, 0]]'", "How far each landmark moves, in place of targets"},
    {"reference", NULL, "actor_smile.obj", "A mesh of any topology that shows the expression; targets lie on it"},
    {"frames", NULL, "take.trc", "The landmarks' positions in each frame: JSON, CSV or TRC"},
    {"rest", NULL, "0", "The neutral pose of an actor's markers: a frame's number, or a list of points"},
    {"fps", NULL, "60", "Frames a second"},
    {"first", NULL, "100", "The first frame to write, counting from 0"},
    {"count", NULL, "50", "How many frames to write (default: all the rest)"},
    {"align", NULL, "rigid", "Pose to remove first: none (default), rigid or similarity"},
    {"kernel", NULL, "thin_plate",
     "How motion spreads: auto (default), surface, layered, gaussian, linear, thin_plate, cubic,\n"
     "      multiquadric, inverse_multiquadric or wendland"},
    {"c", NULL, "2.5", "The kernel's width, in the mesh's units (default: chosen from the landmarks)"},
    {"layers", NULL, "4", "Layers of the layered kernel (default: enough for the closest landmarks)"},
    {"polynomial", NULL, "affine", "none, constant or affine (default: the kernel's own)"},
    {"smoothing", NULL, "0.01", "Above 0, landmarks are met less exactly and more calmly (default: 0)"},
    {"strength", NULL, "1.25", "Multiplies the motion (default: 1)"},
    {"weights", NULL, "'{\"half\": \"+x\", \"width\": 2}'",
     "A factor for each vertex: a number, a list, a group, a half or strokes"},
    {"sources", NULL, "smile.obj --sources '{\"mesh\": \"@blink.obj\", \"strength\": 0.5}'",
     "An expression to mix in; repeat the flag for each. A mesh, an object with mesh, shape, neutral,\n"
     "      strength and weights, or one JSON array of such objects"},
    {"source", NULL, "head.obj", "The neutral head that has the expressions"},
    {"source_landmarks", NULL, "head.landmarks.json",
     "The same places on the source; give neither list if the heads overlap"},
    {"shapes", NULL, "smile.obj --shapes '{\"name\": \"wink\", \"mesh\": \"@blink.obj\"}'",
     "An expression of the source, named after its file; repeat the flag for each (default: the\n"
     "      source's morph targets)"},
    {"adapt", NULL, "0", "1 (default) fits each motion to the mesh's proportions; 0 only turns and scales it"},
    {"before", NULL, "head.obj", "The head or body that the mesh sits on"},
    {"after", NULL, "jaw_open.obj", "The same head or body, changed, in the same topology"},
    {"rigid", NULL, "'[\"teeth_upper\", \"teeth_lower\"]'",
     "A group of the mesh that keeps its shape, or a JSON array of them"},
    {"combine", NULL, "add", "average (default) over the sources that move a vertex, or add"},
    {"fade", NULL, "0", "Share of the strongest motion below which a source counts less (default: 0.25)"},
    {"format", "animate", "mdd", "pc2, mdd, f32, glb or vrm (default: the output's extension, else pc2)"},
    {"format", "transfer", "zip", "glb, gltf, vrm, json or zip (default: the output's extension, else glb)"},
    {"format", NULL, "glb",
     "obj, json, glb, gltf, vrm, ply, stl or f32 (default: the output's extension, else the mesh's)"},
    {"precision", NULL, "6", "Significant digits in text formats, 1 to 17"},
    {"units", NULL, "cm", "mm, cm, dm, m or in: the unit of OBJ, PLY, STL and JSON inputs, so glTF is true to size"},
    {"normals", NULL, "drop", "update (default), keep or drop the normals that the file has"},
    {"as_shape", NULL, "smile", "Add the result as a morph target of this name; for json, glb, gltf and vrm"},
};

static const char *const PLACEHOLDERS[] = {
    [FW_FIELD_TEXT] = "TEXT", [FW_FIELD_NUMBER] = "NUMBER",   [FW_FIELD_MESH] = "FILE",
    [FW_FIELD_DATA] = "DATA", [FW_FIELD_NAMES] = "NAME|DATA", [FW_FIELD_MESH_LIST] = "FILE|DATA",
};

static void print_flag(const fw_file_command *command, const fw_field *field) {
    printf("  --%s %s\n", field->name, PLACEHOLDERS[field->kind]);
    for (const flag_help *help = FLAGS; help < FLAGS + FW_LENGTH(FLAGS); help++) {
        if (strcmp(help->field, field->name) == 0 && (!help->command || strcmp(help->command, command->name) == 0)) {
            printf("      %s\n      Example: --%s %s\n", help->text, field->name, help->example);
            return;
        }
    }
}

void fw_print_command_help(const fw_file_command *command) {
    printf("Usage: facewarp %s MESH [options]\n\n%s.\n\n  facewarp %s %s\n\n", command->name, command->summary,
           command->name, command->example);
    puts("A FILE is a path, or - for standard input. DATA is a FILE, or JSON or a number as it stands.\n"
         "In JSON, \"@name\" is the file of that name, beside the JSON or in the working directory.\n");
    for (const fw_field *field = command->operation->fields; field->name; field++)
        print_flag(command, field);
    puts("  --request DATA\n      Any of the fields above as one JSON object, as the HTTP API takes it\n"
         "      Example: --request job.json\n"
         "  -o, --output FILE\n      Where the result goes, whole or not at all (default: standard output)\n"
         "      Example: -o out/result.json\n"
         "  --report FILE\n      Save the report, with its warnings, as JSON\n      Example: --report report.json\n"
         "  -q, --quiet\n      No warnings and no progress bar\n\n"
         "Limits and threads, as in --max-body 2G. A flag wins over its variable.\n");
    fw_print_options(stdout, false);
    puts(
        "\nExit status: 0 done, 1 a file or memory failed, 2 wrong usage, 3 bad input, 4 unsolvable, 130 interrupted.");
}
