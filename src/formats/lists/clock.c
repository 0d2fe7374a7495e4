/* From the stamps of a take's rows to frames at an even rate. */
#include "formats/lists/clock.h"

#include <assert.h>
#include <stdlib.h>

#define SECONDS_A_DAY 86400.0

/* Live Link Face's. A take that lies within one second cannot show another. */
#define USUAL_TIMECODE_RATE 60

/* A time without a unit that rises by this much a row is in thousandths of the unit that was assumed. 8 ms is the step
 * at 120 frames a second. */
#define LEAST_STEP_IN_TICKS 8

/* Seconds that a clock may be set back while recording. More is another take, or rows out of order. */
#define MOST_SETBACK 0.25

/* As a share of a frame: how far a step in time may be from what the frame numbers say. */
#define MOST_JITTER 0.3

/* As a share of the median step. Just over a half, since 60 a second in hundredths has steps of 0.02 and 0.01. */
#define USUAL_STEP_RANGE 0.51

/* As a share of a frame: how far a time may be from its frame, and still count as on it. */
#define MOST_OFFSET 0.15

/* A lower rate is no rate. */
#define LEAST_FPS 1e-6

/* A stated rate within this share of the measured one is the exact form of it. */
#define RATE_TOLERANCE 0.05

static bool fail_backwards(fw_context *ctx, const fw_stamp *stamps, size_t row, const char *what) {
    size_t line = stamps[row].line;
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "%s %zu: the %s goes back; sort the rows, or send each take by itself",
                   line > 0 ? "line" : "frame", line > 0 ? line : row, what);
}

/* A timecode does not state its rate, but its frames count up to just below it in every second. */
static double timecode_rate(const fw_stamp *stamps, size_t count) {
    static const double RATES[] = {24, 25, 30, 48, 50, 60, 72, 90, 96, 100, 120, 240};
    double highest = 0;
    double first_second = NAN;
    bool spans_seconds = false;
    for (size_t i = 0; i < count; i++) {
        highest = fw_max(highest, floor(stamps[i].timecode_frame));
        first_second = isnan(first_second) ? stamps[i].seconds : first_second;
        spans_seconds |= fabs(stamps[i].seconds - first_second) > 0;
    }
    for (size_t k = 0; k < FW_LENGTH(RATES); k++)
        if (RATES[k] > highest && (spans_seconds || RATES[k] >= USUAL_TIMECODE_RATE))
            return RATES[k];
    return highest + 1;
}

/* Drop-frame timecode (SMPTE ST 12-1) skips a fifteenth of a second's numbers in nine minutes of ten. */
static void resolve_timecodes(const fw_clock *clock, fw_stamp *stamps, size_t count) {
    double rate = timecode_rate(stamps, count);
    for (size_t i = 0; i < count; i++) {
        double minutes = floor(stamps[i].seconds / 60);
        stamps[i].seconds += stamps[i].timecode_frame / rate;
        if (clock->is_drop_frame)
            stamps[i].seconds = (stamps[i].seconds - (minutes - floor(minutes / 10)) / 15) * 1.001;
    }
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The time from one row to the next where nothing is skipped or repeated, or 0. The median finds such steps, and their
 * mean takes out the rounding. `steps` is room for one a row. */
static double usual_step(const fw_stamp *stamps, size_t count, double *steps) {
    size_t found = 0;
    for (size_t i = 1; i < count; i++)
        if (stamps[i].seconds > stamps[i - 1].seconds)
            steps[found++] = stamps[i].seconds - stamps[i - 1].seconds;
    if (found == 0)
        return 0;
    qsort(steps, found, sizeof *steps, compare_doubles);
    double median = steps[(found - 1) / 2];
    double sum = 0;
    double usual = 0;
    for (size_t i = 0; i < found; i++) {
        if (fabs(steps[i] - median) <= USUAL_STEP_RANGE * median) {
            sum += steps[i];
            usual++;
        }
    }
    return sum / usual;
}

static void convert_to_seconds(const fw_clock *clock, fw_stamp *stamps, size_t count, double *steps) {
    if (clock->has_timecodes)
        resolve_timecodes(clock, stamps, count);
    double ticks = clock->ticks_per_second;
    if (ticks == 0) {
        double step = usual_step(stamps, count, steps);
        for (ticks = 1; step / ticks >= LEAST_STEP_IN_TICKS;)
            ticks *= 1000;
    }

    double start = NAN;
    for (size_t i = 0; i < count; i++) {
        start = isnan(start) ? stamps[i].seconds : start;
        stamps[i].seconds = (stamps[i].seconds - start) / ticks;
        if (clock->has_time_of_day && stamps[i].seconds < -SECONDS_A_DAY / 2)
            stamps[i].seconds += SECONDS_A_DAY;
    }
}

/* Forgets the times that say nothing of their own row: those just after the clock was set back, and the repeats of a
 * clock that ticks much more slowly than the rows come. */
static bool forget_false_times(fw_context *ctx, fw_stamp *stamps, size_t count) {
    size_t repeats = 0;
    for (size_t i = 1; i < count; i++)
        repeats += stamps[i].seconds == stamps[i - 1].seconds;
    bool is_coarse = 2 * repeats > count;

    double latest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double seconds = stamps[i].seconds;
        if (seconds < latest - MOST_SETBACK)
            return fail_backwards(ctx, stamps, i, "time");
        if (seconds < latest || (is_coarse && seconds == latest))
            stamps[i].seconds = NAN;
        latest = seconds > latest ? seconds : latest;
    }
    return true;
}

/* The first and the last row with a time. False if no time passes between them. */
static bool find_timed_rows(const fw_stamp *stamps, size_t count, size_t *first, size_t *last) {
    *first = 0;
    *last = count - 1;
    while (*first < *last && isnan(stamps[*first].seconds))
        ++*first;
    while (*last > *first && isnan(stamps[*last].seconds))
        --*last;
    return stamps[*last].seconds - stamps[*first].seconds > 1e-9;
}

/* Gives a row its time by its frame, at the pace between two other rows. */
static void time_row(fw_stamp *row, const fw_stamp *a, const fw_stamp *b) {
    row->seconds = a->seconds + (row->frame - a->frame) * (b->seconds - a->seconds) / fw_max(b->frame - a->frame, 1);
}

static void fill_in_times(fw_stamp *stamps, size_t count, size_t first, size_t last) {
    for (size_t before = first, after = first + 1; after <= last; after++) {
        if (isnan(stamps[after].seconds))
            continue;
        for (size_t i = before + 1; i < after; i++)
            time_row(&stamps[i], &stamps[before], &stamps[after]);
        before = after;
    }
    for (size_t i = 0; i < count; i++)
        if (i < first || i > last)
            time_row(&stamps[i], &stamps[first], &stamps[last]);
    for (size_t i = count; i-- > 0;)
        stamps[i].seconds -= stamps[0].seconds;
}

/* A first column without a header that never rises by 1 is a time. */
static void take_frames_as_times(fw_stamp *stamps, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (stamps[i].frame - stamps[i - 1].frame == 1 || !isnan(stamps[i].seconds))
            return;
    for (size_t i = 0; i < count; i++) {
        stamps[i].seconds = stamps[i].frame;
        stamps[i].frame = NAN;
    }
}

/* Counts frames from 0: by their numbers if each row has a whole one, and else by the rows. */
static bool count_frames(fw_context *ctx, fw_stamp *stamps, size_t count, bool has_times, bool *is_numbered) {
    bool has_numbers = true;
    bool has_change = false;
    for (size_t i = 0; i < count; i++) {
        has_numbers &= stamps[i].frame == floor(stamps[i].frame);
        has_change |= stamps[i].frame != stamps[0].frame;
    }
    for (size_t i = 1; has_numbers && i < count; i++) {
        has_numbers = stamps[i].frame >= stamps[i - 1].frame;
        if (!has_numbers && !has_times)
            return fail_backwards(ctx, stamps, i, "frame number");
    }
    *is_numbered = has_numbers && has_change;
    double first = stamps[0].frame;
    for (size_t i = 0; i < count; i++)
        stamps[i].frame = *is_numbered ? stamps[i].frame - first : (double)i;
    return true;
}

/* Times are often written to the millisecond, and some to the hundredth. */
static double rounding_of_times(const fw_stamp *stamps, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(remainder(stamps[i].seconds, 0.01)) > 1e-6)
            return 0.001;
    return 0.01;
}

/* False if frames were lost and the numbering does not show it. */
static bool frames_keep_time(const fw_stamp *stamps, size_t count, double rounding) {
    double period = stamps[count - 1].seconds / stamps[count - 1].frame;
    for (size_t i = 1; i < count; i++) {
        double error = stamps[i].seconds - stamps[i].frame * period;
        double previous = stamps[i - 1].seconds - stamps[i - 1].frame * period;
        /* A frame lost at 100 a second is a step of one whole rounding. */
        if (fabs(error - previous) > fw_max(MOST_JITTER * period, 0.9 * rounding) ||
            fabs(error) > fw_max(period / 2, rounding))
            return false;
    }
    return true;
}

/* Each step counts as a whole number of usual ones, and then each row goes to the frame that is nearest in time. */
static void number_by_time(fw_stamp *stamps, size_t count, double *steps) {
    double step = usual_step(stamps, count, steps);
    double span = stamps[count - 1].seconds;
    double frames = 0;
    for (size_t i = 1, counted = 0; i < count; i++) {
        double whole = round((stamps[i].seconds - stamps[counted].seconds) / step);
        frames += whole;
        counted = whole > 0 ? i : counted;
    }
    for (size_t i = 0; i < count; i++)
        stamps[i].frame = round(stamps[i].seconds / span * frames);
}

/* A whole rate is preferred where the times cannot tell it from the measured one. */
static double rate_of(const fw_clock *clock, const fw_stamp *last, bool is_uneven) {
    double measured = last->frame / last->seconds;
    if (fabs(clock->stated_fps - measured) <= RATE_TOLERANCE * measured)
        return clock->stated_fps;
    double whole = round(measured);
    double tolerance = is_uneven || clock->has_timecodes ? MOST_JITTER / measured : 0.00101;
    return whole > 0 && fabs(last->frame / whole - last->seconds) <= tolerance ? whole : measured;
}

bool fw_settle_stamps(fw_context *ctx, const fw_clock *clock, fw_stamp *stamps, size_t count, fw_timing *timing) {
    assert(count > 0);
    FW_SCOPED_ARENA(scratch);
    if (!fw_check_limit(ctx, count, "frames", FW_MAX_TAKE_FRAMES, NULL))
        return false;
    double *steps = FW_NEW_UNSET(ctx, &scratch, double, count);
    if (!steps)
        return false;

    /* Give every row a frame number, and a time if any has one. */
    if (clock->may_be_time)
        take_frames_as_times(stamps, count);
    convert_to_seconds(clock, stamps, count, steps);
    if (!forget_false_times(ctx, stamps, count))
        return false;
    size_t first_timed = 0;
    size_t last_timed = 0;
    bool has_times = find_timed_rows(stamps, count, &first_timed, &last_timed);
    bool is_numbered = false;
    if (!count_frames(ctx, stamps, count, has_times, &is_numbered))
        return false;
    if (has_times)
        fill_in_times(stamps, count, first_timed, last_timed);

    /* Frame numbers are exact, so they stand unless the times contradict them. */
    const fw_stamp *last = &stamps[count - 1];
    bool is_uneven = has_times && !frames_keep_time(stamps, count, is_numbered ? rounding_of_times(stamps, count) : 0);
    if (is_uneven)
        number_by_time(stamps, count, steps);
    if (!(last->frame < (double)FW_MAX_TAKE_FRAMES))
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED,
                       "with those that it skips, the take has %.3g frames, which is more than the limit of %zu",
                       last->frame + 1, FW_MAX_TAKE_FRAMES);

    double fps = has_times ? rate_of(clock, last, is_uneven) : clock->stated_fps;
    *timing = (fw_timing){(size_t)last->frame + 1, fps >= LEAST_FPS ? fps : 0, false};

    /* Even times lose their rounding here. A timecode has none. */
    bool keeps_times = timing->fps > 0 && has_times && (is_uneven || clock->has_timecodes);
    for (size_t i = 0; i < count; i++) {
        if (keeps_times)
            timing->is_off_frames |= fabs(stamps[i].seconds * fps - stamps[i].frame) > MOST_OFFSET;
        else
            stamps[i].seconds = timing->fps > 0 ? stamps[i].frame / fps : NAN;
    }
    return true;
}
