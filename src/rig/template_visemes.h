/* The 15 visemes of Oculus Lipsync, as weighted sums of ARKit shapes. They suit any template that has those shapes. */
#ifndef FW_RIG_TEMPLATE_VISEMES_H
#define FW_RIG_TEMPLATE_VISEMES_H

#define FW_VISEME_COUNT 15
#define FW_VISEME_MAX_PARTS 10

typedef struct fw_viseme_part {
    const char *shape; /* as Apple spells it */
    double weight;
} fw_viseme_part;

typedef struct fw_viseme {
    const char *name;
    fw_viseme_part parts[FW_VISEME_MAX_PARTS + 1]; /* up to the first without a shape; silence has none */
} fw_viseme;

extern const fw_viseme FW_VISEMES[FW_VISEME_COUNT];

#endif
