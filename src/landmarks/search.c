#include "landmarks/search.h"

/* Realistic heads, statues and game characters have logits of 19 to 29 and misfits of up to 0.065. Of 23 objects and
 * animals, none had a logit over 9. The inside of a mask has the logit, but not the fit. */
#define HUMAN_LOGIT 15
#define HUMAN_MISFIT 0.08

/* The detector gives a face in a fair view 1 to 3, but many a shape 0.5. So each false alarm raises the bar. */
#define LEAST_DETECTION 0.1
#define DETECTION_PER_ALARM 0.07
#define MOST_DETECTION 1.2

/* Work is counted, not timed, so that a result does not depend on the machine. Either limit is about a second's. */
#define MAX_RUNS 280
#define MAX_EFFORT 150000000

bool fw_is_human_face(const fw_reading *reading) {
    return reading->logit > HUMAN_LOGIT && reading->misfit < HUMAN_MISFIT;
}

static bool is_spent(const fw_reader *reader) {
    return reader->runs > MAX_RUNS || reader->glimpse->effort + reader->portrait->effort > MAX_EFFORT;
}

bool fw_search_views(fw_context *ctx, fw_reader *reader, const fw_figure *figure, const fw_camera *views, size_t count,
                     fw_reading *best) {
    double bar = LEAST_DETECTION;
    for (size_t i = 0; i < count && !fw_is_human_face(best) && !is_spent(reader); i++) {
        fw_reading reading = {.camera = views[i]};
        double detection;
        if (!fw_detect_face(ctx, reader, figure, &reading.camera, &detection))
            return false;
        if (detection < bar)
            continue;

        if (!fw_settle_on_face(ctx, reader, figure, &reading))
            return false;
        if (fw_is_human_face(&reading) || reading.logit > best->logit)
            *best = reading;
        bar = fw_min(bar + DETECTION_PER_ALARM, MOST_DETECTION);
    }
    return true;
}
