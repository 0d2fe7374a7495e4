/* Playing a take: of markers on a warp, or of weights on a model's shapes. */
#ifndef FACEWARP_ANIMATE_H
#define FACEWARP_ANIMATE_H

#include "facewarp/result.h"
#include "facewarp/warp.h"

FW_BEGIN_DECLARATIONS

#define FW_NO_FRAME SIZE_MAX

/* With neither kind of rest pose, markers are positions in the model's space. */
typedef struct fw_animate_options {
    size_t size;
    const double *rest; /* the markers' neutral pose, one point each; may be NULL */
    size_t rest_frame;  /* or the frame that shows it; FW_NO_FRAME for none */
    const char *align;  /* head motion to remove: "none" (NULL), "rigid" or "similarity" */
    double fps;         /* 0 for 30 */
    size_t first;       /* the first frame to give */
    size_t count;       /* how many; 0 for all the rest */
    double strength;
    const double *weights; /* one number a vertex; NULL for 1 */
} fw_animate_options;

static inline fw_animate_options fw_animate_defaults(void) {
    fw_animate_options options = {sizeof options, NULL, FW_NO_FRAME, NULL, 0, 0, 0, 1, NULL};
    return options;
}

/* `frames` has one point a landmark for each frame. An x of NaN is a missing marker, which is filled in from the frames
 * around it; each must be seen at least once. The result has new morph targets and their weights over time. */
FW_API fw_result *fw_warp_animate(fw_session *session, const fw_warp *warp, const double *frames, size_t frame_count,
                                  const fw_animate_options *options);

/* Takes the next bytes of a file. False stops the call, with FW_ERROR_IO. */
typedef bool fw_writer(void *user, const void *bytes, size_t size);

/* The same take as a point cache, a few megabytes at a time. `format` is "pc2" (NULL), "mdd" or "f32". */
FW_API bool fw_warp_write_point_cache(fw_session *session, const fw_warp *warp, const double *frames,
                                      size_t frame_count, const fw_animate_options *options, const char *format,
                                      fw_writer *write, void *user);

/* Shape weights over time: a file, or else a table. Columns drive the model's shapes of their names. */
typedef struct fw_model_take {
    const void *file; /* Live Link Face's CSV, a table with a column for each shape, or JSON */
    size_t file_size;
    const char *const *names; /* of the table's columns, ending with NULL */
    const double *weights;    /* for each frame, one a column */
    size_t frame_count;
} fw_model_take;

typedef struct fw_play_options {
    size_t size;
    double fps;   /* 0 for the take's rate, or 30. A take that has times is resampled, and keeps its speed */
    size_t first; /* the first frame to give */
    size_t count; /* how many; 0 for all the rest */
    double strength;
} fw_play_options;

static inline fw_play_options fw_play_defaults(void) {
    fw_play_options options = {sizeof options, 0, 0, 0, 1};
    return options;
}

/* The result has an animation of the model's own shapes. */
FW_API fw_result *fw_model_play(fw_session *session, const fw_model *model, const fw_model_take *take,
                                const fw_play_options *options);

/* The same take as a point cache, as fw_warp_write_point_cache gives one. */
FW_API bool fw_model_write_point_cache(fw_session *session, const fw_model *model, const fw_model_take *take,
                                       const fw_play_options *options, const char *format, fw_writer *write,
                                       void *user);

FW_END_DECLARATIONS

#endif
