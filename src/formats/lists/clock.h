/* When each row of a take happened. Recorders drop frames, repeat them and round their times, so rows are not frames.
 */
#ifndef FW_FORMATS_LISTS_CLOCK_H
#define FW_FORMATS_LISTS_CLOCK_H

#include "formats/json/reader.h"
#include "formats/lists/table.h"

/* Skipped ones included. A float32, which the formats count frames in, tells this many apart with room to spare. */
#define FW_MAX_TAKE_FRAMES ((size_t)1000000)

#define FW_FRAME_WORDS                                                                                                 \
    FW_WORDS("frame", "frames", "framenumber", "framenum", "frameno", "frameindex", "frameidx", "frameid", "index",    \
             "sample")
#define FW_TIME_WORDS                                                                                                  \
    FW_WORDS("time", "t", "times", "timesec", "timeseconds", "seconds", "timems", "timecode", "timestamp",             \
             "timestamps", "timestampms", "timestampus")
#define FW_RATE_WORDS FW_WORDS("datarate", "exportframerate", "exportfps", "framerate", "frequency", "fps")

/* What a file says about its clock. Start from FW_NO_CLOCK. */
typedef struct fw_clock {
    uint32_t frame_column, time_column; /* or FW_NONE */
    bool may_be_time;                   /* the frame column has no header to say that it counts frames */
    double ticks_per_second;            /* 0 if the times have no stated unit */
    double stated_fps;                  /* 0 for none */
    bool has_frame_numbers;
    bool has_time_of_day; /* so the times start again at midnight */
    bool has_timecodes, is_drop_frame;
} fw_clock;

#define FW_NO_CLOCK ((fw_clock){.frame_column = FW_NONE, .time_column = FW_NONE})

/* What one row says. */
typedef struct fw_stamp {
    double frame, seconds; /* NaN if not given; until they are settled, the seconds are in the file's ticks */
    double timecode_frame; /* the FF.sub of HH:MM:SS:FF.sub, whose rate only the whole take shows */
    size_t line;           /* 0 in JSON */
} fw_stamp;

/* Takes the columns that are not yet known from the current row. */
void fw_find_clock_columns(const fw_table *table, fw_clock *clock);

/* The unit that a header such as "Time (ms)" or "timestamp_us" states, or 0. */
double fw_ticks_per_second(fw_bytes header);

/* Reads MM:SS.s, HH:MM:SS.s or a timecode, perhaps after a date. False for any other text. */
bool fw_parse_time_of_day(fw_bytes text, fw_clock *clock, fw_stamp *stamp);

bool fw_read_stamp(fw_table *table, fw_clock *clock, fw_stamp *stamp);

/* By frame where there is one, and else by time. */
int fw_compare_stamps(const fw_stamp *a, const fw_stamp *b);

typedef struct fw_timing {
    size_t frame_count;
    double fps;         /* 0 if nothing tells it */
    bool is_off_frames; /* some row's time lies well between two frames */
} fw_timing;

/* Gives each of one or more stamps a whole frame at an even rate, and its seconds, or NaN if there is no rate. Both
 * start at 0 and never fall. Fails if the file's clock runs backwards, or spans too many frames. */
bool fw_settle_stamps(fw_context *ctx, const fw_clock *clock, fw_stamp *stamps, size_t count, fw_timing *timing);

#endif
