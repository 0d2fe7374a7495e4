/* Frame numbers, times and timecodes as they are written. */
#include <ctype.h>

#include "base/number.h"
#include "formats/lists/clock.h"

enum {
    TIMECODE_FIELDS = 4,
    MAX_FIELD = 1000 /* above any hour, minute, second or frame of a timecode */
};

double fw_ticks_per_second(fw_bytes header) {
    fw_bytes unit = fw_bytes_from(header, fw_cell_without_unit(header).size);
    if (fw_cell_is_one_of(header, FW_WORDS("timems", "timestampms")) ||
        fw_cell_is_one_of(fw_trim(unit), FW_WORDS("ms", "msec", "millis", "milliseconds")))
        return 1e3;
    if (fw_cell_is_one_of(header, FW_WORDS("timestampus")) ||
        fw_cell_is_one_of(fw_trim(unit), FW_WORDS("us", "µs", "microseconds")))
        return 1e6;
    return fw_cell_is_one_of(header, FW_WORDS("timesec", "timeseconds", "seconds")) ||
           fw_cell_is_one_of(fw_trim(unit), FW_WORDS("s", "sec", "seconds"));
}

void fw_find_clock_columns(const fw_table *table, fw_clock *clock) {
    if (clock->frame_column == FW_NONE)
        clock->frame_column = fw_table_find_column(table, FW_FRAME_WORDS);
    if (clock->time_column != FW_NONE)
        return;
    clock->time_column = fw_table_find_column(table, FW_TIME_WORDS);
    clock->ticks_per_second = fw_ticks_per_second(fw_table_cell(table, clock->time_column));
}

/* "12:00:01.5" of "2024-05-06T12:00:01.5Z". */
static fw_bytes without_date_and_zone(fw_bytes text, const char *colon) {
    const char *begin = colon;
    const char *end = colon;
    while (begin > text.data && isdigit((unsigned char)begin[-1]))
        begin--;
    while (end < text.data + text.size && (isdigit((unsigned char)*end) || (*end && strchr(":;.,", *end))))
        end++;
    return fw_bytes_between(begin, end);
}

bool fw_parse_time_of_day(fw_bytes text, fw_clock *clock, fw_stamp *stamp) {
    const char *colon = memchr(text.data, ':', text.size);
    if (!colon)
        return false;
    text = without_date_and_zone(text, colon);

    double fields[TIMECODE_FIELDS] = {0};
    size_t count = 0;
    bool has_semicolon = memchr(text.data, ';', text.size);
    for (; text.size > 0; count++) {
        bool is_before_frames = has_semicolon && count == TIMECODE_FIELDS - 2;
        fw_bytes field = fw_next_piece(&text, is_before_frames ? ';' : ':');
        if (count == TIMECODE_FIELDS || !fw_cell_number(field, &fields[count]) || fields[count] >= MAX_FIELD)
            return false;
    }
    if (count < 2)
        return false;

    stamp->seconds = 0;
    for (size_t k = 0; k < fw_min_size(count, TIMECODE_FIELDS - 1); k++)
        stamp->seconds = 60 * stamp->seconds + fields[k];
    stamp->timecode_frame = fields[TIMECODE_FIELDS - 1];
    clock->ticks_per_second = 1;
    clock->has_time_of_day = true;
    clock->has_timecodes |= count == TIMECODE_FIELDS;
    clock->is_drop_frame |= has_semicolon;
    return true;
}

bool fw_read_stamp(fw_table *table, fw_clock *clock, fw_stamp *stamp) {
    fw_bytes frame = fw_table_cell(table, clock->frame_column);
    fw_bytes time = fw_table_cell(table, clock->time_column);
    *stamp = (fw_stamp){.frame = NAN, .seconds = NAN, .line = table->line};

    /* A column such as "sample" may hold labels, which are no clock. After numbers, text is a mistake. */
    clock->has_frame_numbers |= fw_cell_is_number(frame);
    if (clock->has_frame_numbers && !fw_cell_is_missing(frame) &&
        !fw_table_number(table, clock->frame_column, &stamp->frame))
        return false;
    return fw_cell_is_missing(time) || fw_parse_time_of_day(time, clock, stamp) ||
           fw_table_number(table, clock->time_column, &stamp->seconds);
}

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

int fw_compare_stamps(const fw_stamp *a, const fw_stamp *b) {
    if (!isnan(a->frame))
        return compare_numbers(a->frame, b->frame);
    int order = compare_numbers(a->seconds, b->seconds);
    return order != 0 ? order : compare_numbers(a->timecode_frame, b->timecode_frame);
}
